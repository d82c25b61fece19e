package hadoop

// excludeFiles is the content of both exclude files. YARN's holds the marks that count. HDFS's, which is empty
// without Power, repeats those that keep a node out of HDFS.
type excludeFiles struct {
	yarn, hdfs excludes
}

func readFiles(config Config) (excludeFiles, error) {
	var files excludeFiles
	var err error
	files.yarn, err = readExcludes(config.ExcludeFile)
	if err == nil && config.Power != nil {
		files.hdfs, err = readExcludes(config.Power.HDFSExcludeFile)
	}
	return files, err
}

// writeMarks records the changes in both files, and returns what they hold then.
//
// A ResourceManager that starts or becomes active decommissions every host in its file at once, killing what runs
// there. So YARN's file lists a node only for the length of a refresh, if listInYARN has it; YARN remembers the drain
// afterwards. The exceptions are nodes whose NodeManager has stopped, in a file that HDFS reads or may read too.
func writeMarks(config Config, changes []mark, listInYARN map[string]bool) (excludeFiles, error) {
	shared := config.Power != nil && sameFile(config.ExcludeFile, config.Power.HDFSExcludeFile)
	yarn, err := editExcludes(config.ExcludeFile, func(x *excludes) {
		before := x.byHost()
		x.set(changes...)
		for i, m := range x.marks {
			keptListed := before[m.host].listed && before[m.host].phase == m.phase
			x.marks[i].listed = listInYARN[m.host] || m.phase.outOfHDFS() && (shared || keptListed)
		}
	})
	switch {
	case err != nil || config.Power == nil:
		return excludeFiles{yarn: yarn}, err
	case shared:
		return excludeFiles{yarn: yarn, hdfs: yarn}, nil
	}
	hdfs, err := editExcludes(config.Power.HDFSExcludeFile, func(x *excludes) {
		x.marks = x.orphans(yarn)
		for _, m := range yarn.marks {
			if m.phase.outOfHDFS() {
				x.marks = append(x.marks, mark{host: m.host, phase: m.phase, listed: true})
			}
		}
	})
	return excludeFiles{yarn: yarn, hdfs: hdfs}, err
}

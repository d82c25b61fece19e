#!/bin/sh
# Stands in for yarn and hdfs:  standin.sh DIR yarn|hdfs ARGUMENTS...
#
# DIR holds the cluster:
#   yarn.exclude, hdfs.exclude   the exclude files
#   yarn.seen, hdfs.seen         the hosts in them at the last refresh
#   yarn/HOST, hdfs/HOST         what the masters say of a host
#   datanode/HOST                exists while the host's DataNode runs
#   off/HOST                     exists while the host is off
#   broken/yarn, broken/hdfs     while one exists, that refresh fails
#   log                          every command that changes something
set -eu
cd "$1"
shift
host=${SSHTEST_HOST-}

fail() { echo "$*" >&2; exit 1; }
seen() { grep -qxF -- "$2" "$1.seen"; }
read_excludes() {
	[ -f "$1.exclude" ] || fail "FileNotFoundException: $1.exclude"
	awk '{ sub(/\r$/, ""); for (i = 1; i <= NF && $i !~ /^#/; i++) print $i }' "$1.exclude" >"$1.seen"
}

# refresh_yarn STATE moves the excluded nodes that still run to STATE.
refresh_yarn() {
	[ ! -e broken/yarn ] || fail "Connection refused by the ResourceManager"
	read_excludes yarn
	for file in yarn/*; do
		read -r state <"$file"
		case $state in RUNNING | DECOMMISSIONING) ;; *) continue ;; esac
		if seen yarn "${file#*/}"; then echo "$1"; else echo RUNNING; fi >"$file"
	done
}

refresh_hdfs() {
	read_excludes hdfs
	for file in hdfs/*; do
		read -r life status <"$file"
		if ! seen hdfs "${file#*/}"; then
			status=Normal
		elif [ "$life" = Dead ]; then
			status=Decommissioned
		elif [ "$status" = Normal ]; then
			status="Decommission in progress"
		fi
		echo "$life $status" >"$file"
	done
	echo "Refresh nodes successful for nn1:8020"
	[ ! -e broken/hdfs ] || fail "Refresh nodes failed for nn2:8020"
}

# section TITLE PATTERN lists the DataNodes whose state matches.
section() {
	printf '%s datanodes (%d):\n\n' "$1" "$(cat hdfs/* | grep -c "$2")"
	for file in $(grep -l "$2" hdfs/*); do
		read -r life status <"$file"
		printf 'Name: 192.0.2.1:9866 (%s)\nHostname: %s\nDecommission Status : %s\n\n' "${file#*/}" "${file#*/}" "$status"
	done
}

[ ! -f "off/$host" ] || fail "No route to host"
case $* in *-list* | *-report | *status*) ;; *) echo "${host:+$host: }$*" >>log ;; esac

case $* in
"yarn node -list -all")
	echo "INFO client.RMProxy: Connecting to ResourceManager" >&2
	set -- yarn/*
	echo "Total Nodes:$#"
	printf '%16s\t%15s\t%17s\t%28s\n' Node-Id Node-State Node-Http-Address Number-of-Running-Containers
	for file; do
		read -r state <"$file"
		printf '%16s\t%15s\t%17s\t%28s\n' "${file#*/}:45454" "$state" "${file#*/}:8042" 0
	done
	;;
"yarn rmadmin -refreshNodes -g "[0-9]*" -server") refresh_yarn DECOMMISSIONING ;;
"yarn rmadmin -refreshNodes -g"*) fail "this would wait for ever" ;;
"yarn rmadmin -refreshNodes") refresh_yarn DECOMMISSIONED ;;
"yarn --daemon start nodemanager")
	read -r state <"yarn/$host"
	case $state in RUNNING | DECOMMISSIONING) fail "nodemanager is running. Stop it first." ;; esac
	# One that starts while excluded is shut down again.
	seen yarn "$host" || echo RUNNING >"yarn/$host"
	;;
"hdfs dfsadmin -refreshNodes") refresh_hdfs ;;
"hdfs dfsadmin -report")
	printf 'Configured Capacity: 0 (0 B)\n\n-------------------------------------------------\n'
	section Live ^Live
	section Dead ^Dead
	section Decommissioning progress
	;;
"hdfs --daemon status datanode") [ -e "datanode/$host" ] || exit 3 ;;
"hdfs --daemon start datanode")
	[ ! -e "datanode/$host" ] || fail "datanode is running. Stop it first."
	: >"datanode/$host"
	;;
*) fail "unknown command: $*" ;;
esac

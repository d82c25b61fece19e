#!/bin/sh
# Stands in for the programs of an idle cluster of three workers, whose nodes drain and start at once:
#   hadoop.sh DIR yarn|hdfs|ssh|curl|off|on ARGUMENTS...
# DIR/HOST.stopped exists while a host's NodeManager is down, and DIR/log lists the changes.
# w1 hosts the ResourceManager. With DIR/no-sizes, YARN states no node's size.
cd "$1" || exit
shift
hosts="w1 w2 w3"
excluded() { sed 's/#.*//' "$1.exclude" | grep -qw "$2"; }
case $* in
"yarn node -list"*)
	echo "Total Nodes:3"
	for host in $hosts; do
		[ -e $host.stopped ] && state=DECOMMISSIONED || state=RUNNING
		echo "$host:45454 $state $host:8042 0"
		[ -e no-sizes ] || echo "	Configured Resources : <memory:8192, vCores:8>"
	done
	;;
"yarn rmadmin -refreshNodes"*)
	echo refresh >>log
	for host in $hosts; do ! excluded yarn $host || touch $host.stopped; done
	;;
"yarn org.apache."*)
	echo "<c><property><name>yarn.resourcemanager.webapp.address</name><value>127.0.0.11:8088</value></property></c>"
	;;
curl*) echo '{"apps": null}' ;;
"hdfs ec -listPolicies") ;;
"hdfs getconf -confKey"*) echo "Configuration $4 is missing." >&2; exit 1 ;;
"hdfs dfsadmin -refreshNodes") echo "Refresh nodes successful" ;;
"hdfs dfsadmin -report"*)
	printf 'Live datanodes (3):\n\n'
	for host in $hosts; do
		excluded hdfs $host && state=Decommissioned || state=Normal
		printf 'Name: 127.0.0.1%s:9866 (%s)\nHostname: %s\nDecommission Status : %s\n' ${host#w} $host $host $state
		printf 'Configured Capacity: 100\nDFS Used: 10\nDFS Remaining: 90\nLast contact: %s\n\n' "$(date)"
	done
	;;
ssh*/proc/stat*)
	echo tick >>ticks
	printf 'cpu  1 0 0 %d 0 0 0 0 0 0\nbtime 1\nMemTotal: 1000 kB\nMemAvailable: 990 kB\n' $((1000 * $(wc -l <ticks)))
	;;
ssh*nodemanager*)
	while [ "$1" != -- ]; do shift; done
	rm -f "$2.stopped"
	;;
ssh*datanode* | ssh*hostname*) ;;
off* | on*) echo "$*" >>log ;;
*) echo "unknown command: $*" >&2; exit 1 ;;
esac

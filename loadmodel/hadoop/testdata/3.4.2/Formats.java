// Prints this folder's files with Hadoop's own client classes, from made-up nodes. With hadoop-client-api and
// hadoop-client-runtime 3.4.2 and slf4j-api on the class path:
//
//	java -cp 'JARS/*' Formats.java OUTPUT-FOLDER yarn.exclude
import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.protocol.*;
import org.apache.hadoop.util.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.impl.YarnClientImpl;
import org.apache.hadoop.yarn.client.cli.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.*;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

public class Formats {
  static PrintStream create(String folder, String name) throws IOException {
    return new PrintStream(Path.of(folder, name).toFile());
  }

  static Resource size(long memory, int vcores, long gpus, long scratch) {
    Resource size = Resource.newInstance(memory, vcores);
    size.setResourceValue("yarn.io/gpu", gpus);
    size.setResourceValue("scratch", scratch);
    return size;
  }

  static NodeReport node(String host, int port, NodeState state, Resource size, Resource used, int containers,
      String... labels) {
    NodeReport node = NodeReport.newInstance(NodeId.newInstance(host, port), state, host + ":8042", "/default-rack",
        used, size, containers, "", 0, new TreeSet<>(List.of(labels)), null, null);
    if (state == NodeState.RUNNING) {
      node.setNodeUtilization(ResourceUtilization.newInstance(900, 1000, 0.5f));
      node.setAggregatedContainersUtilization(ResourceUtilization.newInstance(100, 200, 0.25f));
    }
    return node;
  }

  static void listNodes(PrintStream out) throws Exception {
    Resource none = size(0, 0, 0, 0);
    List<NodeReport> nodes = List.of(
        node("w1.example.org", 45454, NodeState.RUNNING, size(8192, 8, 0, 0), size(6144, 2, 0, 0), 2),
        node("w1.example.org", 40000, NodeState.LOST, size(4096, 4, 0, 0), null, 0),
        node("gpu1", 45454, NodeState.RUNNING, size(65536, 32, 4, 500), size(16384, 40, 1, 0), 40, "gpu"),
        node("w2", 45454, NodeState.DECOMMISSIONING, size(1024, 1, 0, 0), size(1024, 1, 0, 0), 1),
        node("w3", -1, NodeState.DECOMMISSIONED, none, none, 0),
        node("w4", 45454, NodeState.UNHEALTHY, size(8192, 8, 0, 0), none, 0));
    YarnClientImpl stub = new YarnClientImpl() {
      @Override public List<NodeReport> getNodeReports(NodeState... states) { return nodes; }
      @Override protected void serviceStart() {}
    };
    NodeCLI cli = new NodeCLI() {
      @Override protected void createAndStartYarnClient() { setClient(stub); }
    };
    cli.setSysOutPrintStream(out);
    ToolRunner.run(cli, "-list -all -showDetails".split(" "));
  }

  // refresh prints the request that a ResourceManager would get.
  static void refresh(PrintStream out, String arguments) throws Exception {
    Class<?> protocol = ResourceManagerAdministrationProtocol.class;
    Object master = java.lang.reflect.Proxy.newProxyInstance(protocol.getClassLoader(), new Class<?>[] {protocol},
        (proxy, method, values) -> {
          RefreshNodesRequest request = (RefreshNodesRequest) values[0];
          out.println(arguments + ": " + request.getDecommissionType() + " " + request.getDecommissionTimeout());
          return RefreshNodesResponse.newInstance();
        });
    RMAdminCLI cli = new RMAdminCLI(new YarnConfiguration()) {
      @Override protected ResourceManagerAdministrationProtocol createAdminProtocol() {
        return (ResourceManagerAdministrationProtocol) master;
      }
    };
    ToolRunner.run(cli, arguments.split(" "));
  }

  static void describeDataNode(PrintStream out) {
    DatanodeInfo node = new DatanodeInfo.DatanodeInfoBuilder().setIpAddr("192.0.2.1").setHostName("w1.example.org")
        .setXferPort(9866).setCapacity(1000).setDfsUsed(300).setNonDfsUsed(100).setRemaining(600)
        .setNetworkLocation("/r1").setAdminState(DatanodeInfo.AdminStates.DECOMMISSION_INPROGRESS).build();
    out.println(node.getDatanodeReport());
  }

  static void listPolicies(PrintStream out) {
    for (ErasureCodingPolicy policy : SystemErasureCodingPolicies.getPolicies()) {
      boolean enabled = policy.getName().equals("RS-6-3-1024k") || policy.getName().startsWith("XOR");
      out.println(new ErasureCodingPolicyInfo(policy,
          enabled ? ErasureCodingPolicyState.ENABLED : ErasureCodingPolicyState.DISABLED));
    }
  }

  static void dumpSettings(PrintStream out) throws IOException {
    YarnConfiguration all = new YarnConfiguration();
    all.set("domain", "example.org");
    all.set("yarn.resourcemanager.ha.enabled", "true");
    all.set("yarn.resourcemanager.ha.rm-ids", "a, b");
    all.set("yarn.resourcemanager.hostname.a", "rm1.${domain}");
    all.set("yarn.resourcemanager.hostname.b", "rm2.${domain}");
    all.set("yarn.resourcemanager.webapp.address.b", "rm2-web:9088");
    all.set("hadoop.zk.address", "zk1:2181,zk2:2181/yarn");
    // YarnConfiguration's main does the same with all of some 900 settings.
    Configuration some = new Configuration(false);
    for (Map.Entry<String, String> setting : all) {
      if (setting.getKey().matches("domain|yarn.http.policy|.*(address|hostname|quorum).*|.*ha.(enabled|rm-ids)")) {
        some.set(setting.getKey(), setting.getValue());
      }
    }
    some.writeXml(out);
  }

  public static void main(String[] args) throws Exception {
    YarnConfiguration types = new YarnConfiguration();
    types.set("yarn.resource-types", "yarn.io/gpu,scratch");
    types.set("yarn.resource-types.scratch.units", "G");
    ResourceUtils.resetResourceTypes(types);

    listNodes(create(args[0], "nodes.txt"));
    refresh(create(args[0], "refresh.txt"), "-refreshNodes -g 31536000 -server");
    describeDataNode(create(args[0], "datanode.txt"));
    listPolicies(create(args[0], "policies.txt"));
    dumpSettings(create(args[0], "settings.xml"));
    create(args[0], "excluded.txt").println(new TreeSet<>(new HostsFileReader("", args[1]).getExcludedHosts()));
  }
}

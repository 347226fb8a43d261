#include "graph/schedule.h"

#include <map>
#include <queue>
#include <set>

namespace tfcore {
namespace {

// Sorts in two passes. The first ignores frames, and serves to find each node's. The second treats
// each frame as one vertex of its parent, and sorts the inside of it when that vertex comes up.
class Scheduler {
 public:
  explicit Scheduler(const Subgraph& subgraph) : nodes_(Prune(subgraph)) {
    std::vector<int> vertex_of(subgraph.graph->nodes().size(), -1);
    for (int v = 0; v < std::ssize(nodes_); ++v) vertex_of[nodes_[v]->id] = v;
    std::set<std::pair<const Node*, int>> fed;
    for (const Output& feed : subgraph.feeds) fed.emplace(feed.node, feed.index);

    sources_.resize(nodes_.size());
    for (int v = 0; v < std::ssize(nodes_); ++v) {
      const bool is_merge = nodes_[v]->IsOrRefForm("Merge");
      for (const Output& input : nodes_[v]->inputs) {
        if (fed.contains({input.node, input.index})) continue;
        const int source = vertex_of[input.node->id];
        if (is_merge && input.node->IsOrRefForm("NextIteration")) {
          sources_[source].push_back(v);
        } else {
          sources_[v].push_back(source);
        }
      }
      for (const Node* control : nodes_[v]->control_inputs) {
        if (vertex_of[control->id] >= 0) sources_[v].push_back(vertex_of[control->id]);
      }
    }
    for (const Output& fetch : subgraph.fetches) {
      if (!fed.contains({fetch.node, fetch.index})) fetched_.push_back(vertex_of[fetch.node->id]);
    }
  }

  std::vector<ScheduleItem> Run() {
    frame_of_.assign(nodes_.size(), 0);
    std::vector<ScheduleItem> flat = Sort();
    AssignFrames(flat);
    return frames_.size() == 1 ? flat : Sort();
  }

 private:
  struct Frame {
    int parent = -1;
    int depth = 0;
    int first_node = 0;  // its place in the graph's order
  };
  // Vertices are the nodes, followed by the frames.
  int VertexOfFrame(int frame) const { return static_cast<int>(nodes_.size()) + frame; }

  void AssignFrames(const std::vector<ScheduleItem>& flat) {
    std::map<const Node*, int> vertex_of;
    for (const ScheduleItem& item : flat) {
      if (item.node->IsOrRefForm("Enter")) entered_.resize(nodes_.size(), -1);
    }
    if (entered_.empty()) return;
    for (int v = 0; v < std::ssize(nodes_); ++v) vertex_of[nodes_[v]] = v;

    std::map<std::pair<int, std::string>, int> frame_named;
    for (const ScheduleItem& item : flat) {
      const int v = vertex_of[item.node];
      const Node& node = *item.node;
      for (size_t i = 0; i < sources_[v].size(); ++i) {
        const int frame = OutputFrame(sources_[v][i]);
        TFC_REQUIRE(i == 0 || frame == frame_of_[v], "node '", node.name,
                    "' has inputs from inside and outside a loop");
        frame_of_[v] = frame;
      }
      TFC_REQUIRE(frame_of_[v] != 0 || !node.IsOrRefForm("Exit"), "node '", node.name,
                  "' leaves a loop that it never entered");
      if (!node.IsOrRefForm("Enter")) continue;
      const auto [entry, is_new] = frame_named.try_emplace(
          {frame_of_[v], node.attrs.GetString("frame_name")}, frames_.size());
      if (is_new) frames_.push_back({frame_of_[v], frames_[frame_of_[v]].depth + 1, v});
      TFC_REQUIRE(frames_.back().depth <= kMaxCallDepth, "loops nest more than ", kMaxCallDepth,
                  " deep");
      entered_[v] = entry->second;
    }
    for (int v : fetched_) {
      TFC_REQUIRE(OutputFrame(v) == 0, "cannot fetch '", nodes_[v]->name,
                  "', which is inside a loop");
    }
  }

  // The frame in which the vertex's consumers run.
  int OutputFrame(int v) const {
    if (entered_[v] >= 0) return entered_[v];
    return nodes_[v]->IsOrRefForm("Exit") ? frames_[frame_of_[v]].parent : frame_of_[v];
  }

  std::vector<ScheduleItem> Sort() {
    const size_t count = nodes_.size() + frames_.size();
    successors_.assign(count, {});
    waiting_.assign(count, 0);
    members_.assign(frames_.size(), {});
    for (int v = 0; v < std::ssize(nodes_); ++v) {
      members_[frame_of_[v]].push_back(v);
      for (int source : sources_[v]) AddEdge(source, v);
    }
    for (int f = 1; f < std::ssize(frames_); ++f)
      members_[frames_[f].parent].push_back(VertexOfFrame(f));
    std::vector<ScheduleItem> items;
    items.reserve(count + frames_.size());
    SortFrame(0, items);
    return items;
  }

  // An edge that crosses into or out of a frame joins the frame's vertex instead.
  void AddEdge(int from, int to) {
    int from_frame = frame_of_[from], to_frame = frame_of_[to];
    while (from_frame != to_frame) {
      if (frames_[from_frame].depth > frames_[to_frame].depth) {
        from = VertexOfFrame(std::exchange(from_frame, frames_[from_frame].parent));
      } else {
        to = VertexOfFrame(std::exchange(to_frame, frames_[to_frame].parent));
      }
    }
    successors_[from].push_back(to);
    ++waiting_[to];
  }

  void SortFrame(int frame, std::vector<ScheduleItem>& items) {
    const int node_count = static_cast<int>(nodes_.size());
    const auto place = [&](int v) {
      return v < node_count ? v : frames_[v - node_count].first_node;
    };
    const auto later = [&](int a, int b) { return place(a) > place(b); };
    std::priority_queue<int, std::vector<int>, decltype(later)> ready(later);
    for (int v : members_[frame]) {
      if (waiting_[v] == 0) ready.push(v);
    }
    while (!ready.empty()) {
      const int v = ready.top();
      ready.pop();
      if (v < node_count) {
        items.push_back({ScheduleItem::kNode, nodes_[v]});
      } else {
        items.push_back({ScheduleItem::kLoopBegin});
        SortFrame(v - node_count, items);
        items.push_back({ScheduleItem::kLoopEnd});
      }
      for (int successor : successors_[v]) {
        if (--waiting_[successor] == 0) ready.push(successor);
      }
    }
    for (int v : members_[frame]) {
      TFC_REQUIRE(waiting_[v] == 0, "the graph has a cycle, on which node '",
                  nodes_[place(v)]->name, "' depends");
    }
  }

  const std::vector<Node*> nodes_;
  std::vector<std::vector<int>> sources_;  // what must come first; back edges are reversed
  std::vector<int> fetched_;
  std::vector<Frame> frames_{Frame{}};
  std::vector<int> frame_of_;
  std::vector<int> entered_;  // the frame that an Enter node enters, or -1
  std::vector<std::vector<int>> successors_, members_;
  std::vector<int> waiting_;
};

}  // namespace

std::vector<ScheduleItem> Schedule(const Subgraph& subgraph) { return Scheduler(subgraph).Run(); }

}  // namespace tfcore

// What the handles of c_api.h point to.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "c/graph.h"
#include "c/hosted_nodes.h"
#include "c/resolver.h"
#include "tensorflow/lite/c/c_api.h"

namespace compat {

using Model = std::shared_ptr<redpoll_model>;

struct CancelCheck {
  bool (*function)(void* context) = nullptr;
  void* context = nullptr;
};

}  // namespace compat

struct TfLiteModel {
  compat::Model model;
};

struct TfLiteInterpreterOptions {
  compat::Settings settings;
  compat::Reporter reporter;
  std::vector<TfLiteDelegate*> delegates;
  compat::Resolver resolver;
  std::vector<const TfLiteOperator*> operators;  // They may get their callbacks after they are added.
  bool cancellable = false;
  bool use_nnapi = false;
  bool delegate_fallback = false;

  compat::Resolver whole_resolver() const;
};

struct TfLiteSignatureRunner {
  TfLiteInterpreter* interpreter;
  compat::Graph* graph;
  compat::Runner names;  // Whose ports have the signature's names and order.
};

struct TfLiteInterpreter {
 public:
  // Null after a failure. `selected_ops` asks the options for every kernel.
  static TfLiteInterpreter* create(const TfLiteModel& model, const TfLiteInterpreterOptions& options,
                                   bool selected_ops);

  const redpoll_model* model() const { return model_.get(); }
  const compat::Reporter& reporter() const { return reporter_; }
  compat::Graph& main() const { return *graphs_.front(); }
  // Null for another interpreter's.
  compat::Graph* graph_of(const TfLiteTensor* tensor) const;
  TfLiteSignatureRunner* signature(const char* key);

  TfLiteStatus invoke(compat::Graph& graph);
  TfLiteStatus cancel() const;
  TfLiteStatus apply(TfLiteDelegate* delegate);
  TfLiteStatus set_option(const char* name, const char* value);
  // Takes up the buffers that were bound, and the options that were postponed, since the last run.
  TfLiteStatus catch_up();

  bool outputs_stay_on_gpu = false;
  compat::CancelCheck cancel_check;

 private:
  struct Gpu {
    TfLiteDelegate* delegate = nullptr;  // Only to name it; it may have been deleted.
    std::shared_ptr<compat::Request> request;
    uint32_t bindings_version = 0;
  };

  bool start(const TfLiteInterpreterOptions& options, bool selected_ops);
  bool configure(const compat::Settings& settings, bool in_gl_context);
  bool follow_bindings(Gpu gpu, const compat::Settings& settings, bool adopt_context);
  redpoll_status run_watched(redpoll_runner* runner);
  TfLiteStatus run(compat::Graph& graph);
  size_t graph_index_of(redpoll_runner* signature) const;
  void warn_of_nnapi();

  compat::Reporter reporter_;
  compat::Model loaded_;  // As the application loaded it. `model_` borrows its bytes, if it is another.
  compat::HostedNodes nodes_;
  compat::Model model_;
  std::vector<std::unique_ptr<compat::Graph>> graphs_;  // The main one, then those of signatures on demand.
  redpoll_runner* main_runner_ = nullptr;               // For cancel(), which must not read that list while it grows.
  compat::Settings settings_;
  Gpu gpu_;
  bool in_gl_context_ = false;
  std::optional<compat::Settings> postponed_;  // Until a run, when the GL context is current again.
  bool cancellable_ = false;
  bool delegate_fallback_ = false;
  bool warned_of_nnapi_ = false;
};

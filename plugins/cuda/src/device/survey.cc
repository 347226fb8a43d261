#include "device/survey.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "nvidia/libraries.h"

namespace tfcore::gpu {
namespace {

// Compute capabilities, as 86 for 8.6, in ascending order. The last one also has PTX.
constexpr int kArchitectures[] = {TFC_ARCHITECTURES};
constexpr const char* kInstallDriver = "Install NVIDIA's driver, release 580 or later.";

class Problems {
 public:
  void Add(const std::string& cause, const std::string& remedy) {
    causes_ += (causes_.empty() ? "" : "; ") + cause;
    remedies_ += " " + remedy;
  }
  bool any() const { return !causes_.empty(); }
  std::string text() const { return causes_ + "." + remedies_; }

 private:
  std::string causes_, remedies_;
};

// Machine code runs on later cards of its major version, and PTX on all later ones.
bool HasCodeFor(int capability) {
  int last = 0;
  for (const int architecture : kArchitectures) {
    if (architecture / 10 == capability / 10 && architecture <= capability) return true;
    last = architecture;
  }
  return capability >= last;
}

std::string CudaVersion(int number) { return Join({number / 1000, ".", number % 1000 / 10}); }

int CountCards(Problems& problems) {
  if (!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL)) {
    problems.Add(Join({"the NVIDIA driver is missing (", dlerror(), ")"}), kInstallDriver);
    return 0;
  }
  int version = 0, count = 0;
  if (cudaDriverGetVersion(&version) == cudaSuccess && version > 0 &&
      version / 1000 < CUDART_VERSION / 1000) {
    problems.Add(Join({"the NVIDIA driver is too old: it supports CUDA ", CudaVersion(version),
                       ", and the backend needs CUDA ", CUDART_VERSION / 1000}),
                 kInstallDriver);
    return 0;
  }
  const cudaError_t result = cudaGetDeviceCount(&count);
  if (result == cudaSuccess && count > 0) return count;
  if (result != cudaSuccess && result != cudaErrorNoDevice) {
    problems.Add(Join({"the NVIDIA driver does not start (", cudaGetErrorString(result), ")"}),
                 "See what `nvidia-smi` says.");
  } else if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    problems.Add(
        Join({"the NVIDIA driver shows no card with CUDA_VISIBLE_DEVICES='", visible, "'"}),
        "Unset that variable, or name a card in it.");
  } else {
    problems.Add("the NVIDIA driver finds no card",
                 "See what `nvidia-smi` lists, and start a container with access to the GPUs.");
  }
  return 0;
}

// A card that is of no use is a problem only if all are.
std::vector<Card> UsableCards(Problems& problems) {
  std::vector<Card> cards;
  std::string cause, remedy;
  const int count = CountCards(problems);
  for (int number = 0; number < count; ++number) {
    cudaDeviceProp card{};
    if (const cudaError_t result = cudaGetDeviceProperties(&card, number); result != cudaSuccess) {
      cause = Join({"card ", number, " does not answer (", cudaGetErrorString(result), ")"});
      remedy = "See what `nvidia-smi` says.";
    } else if (const int capability = 10 * card.major + card.minor; HasCodeFor(capability)) {
      cards.push_back({number, card.name});
    } else {
      const Dims built(std::begin(kArchitectures), std::end(kArchitectures));
      cause = Join({"the ", card.name, " has architecture ", capability,
                    ", and the backend was built for ", built});
      remedy = capability < 75 ? "CUDA 13 needs a card of architecture 75 or later."
                               : Join({"Build it with --cuda-archs=", capability, "."});
    }
  }
  if (count > 0 && cards.empty()) problems.Add(cause, remedy);
  return cards;
}

Survey TakeSurvey() {
  Problems problems;
  Survey survey{UsableCards(problems), "", getpid()};
  for (const Library* library : {&kCublas, &kCudnn}) {
    // They are hundreds of megabytes, so with no card to use they are only looked for.
    const std::string cause = survey.cards.empty() ? WhyNotFound(*library) : WhyNotOpen(*library);
    if (!cause.empty()) problems.Add(cause, HowToInstall(*library));
  }
  if (problems.any()) {
    survey.cards.clear();
    survey.absence = problems.text();
  }
  return survey;
}

}  // namespace

const Survey& TheSurvey() {
  static const Survey* const survey = new Survey(TakeSurvey());
  return *survey;
}

}  // namespace tfcore::gpu

#include "images.hpp"

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/traces/capture/code/cubin.hpp>
#include <warpsim/traces/capture/code/fat_binary.hpp>
#include <warpsim/traces/capture/code/hooks.hpp>
#include <warpsim/traces/capture/wire/bytes.hpp>
#include <warpsim/traces/capture/wire/protocol.hpp>

#include "api.hpp"

namespace warpsim::capture {
namespace {

/// What the CUDA runtime passes to the driver.
struct Wrapper {
  uint32_t magic;
  uint32_t version;
  const char* image;
  const void* unused;
};

constexpr uint32_t kWrapperMagic = 0x466243b1;

uint32_t magicOf(const char* image) { return loadAt<uint32_t>({image, sizeof(uint32_t)}, 0); }

/// The driver compiles only in a context, and a library may be loaded without one.
class AnyContext {
 public:
  AnyContext() {
    CUcontext context = nullptr;
    DRIVER(cuCtxGetCurrent, &context);
    if (context != nullptr) return;
    DRIVER(cuDevicePrimaryCtxRetain, &context, 0);
    DRIVER(cuCtxPushCurrent, context);
    pushed_ = true;
  }
  ~AnyContext() {
    if (pushed_) TRY_DRIVER(cuCtxPopCurrent, nullptr);
  }

 private:
  bool pushed_ = false;
};

/// The driver's own compiler gives the code that the program would have run.
std::string compile(CUjitInputType type, std::string_view image, const JitOptions& options) {
  const AnyContext context;
  std::vector<void*> values(options.values, options.values + options.count);  // The driver overwrites some.
  CUlinkState link = nullptr;
  DRIVER(cuLinkCreate, options.count, options.names, values.data(), &link);
  const std::unique_ptr<CUlinkState_st, CUresult (*)(CUlinkState)> owner(
      link, WARPSIM_FUNCTION(driverSymbol, cuLinkDestroy));
  DRIVER(cuLinkAddData, link, type, const_cast<char*>(image.data()), image.size(), "module", 0, nullptr,
         nullptr);
  void* cubin = nullptr;
  size_t size = 0;
  DRIVER(cuLinkComplete, link, &cubin, &size);
  return {static_cast<const char*>(cubin), size};
}

}  // namespace

const void* Images::withHooks(const void* image, const JitOptions& options) {
  const char* bytes = static_cast<const char*>(image);
  if (magicOf(bytes) != kWrapperMagic) return keep(rewrite(bytes, options));
  auto wrapper = loadAt<Wrapper>({bytes, sizeof(Wrapper)}, 0);
  wrapper.image = keep(rewrite(wrapper.image, options));
  return magicOf(wrapper.image) == kFatBinaryMagic ? keep(std::string(bytesOf(wrapper))) : wrapper.image;
}

const char* Images::fileWithHooks(const char* path, const JitOptions& options) {
  const std::string image = rewrite(readFile(path, kCubinSizeLimit).c_str(), options);
  const auto copy =
      std::filesystem::path(std::getenv(kSocketVariable)).replace_filename(hashText(hashBytes(image)));
  writeFile(copy, image);
  return keep(copy);
}

std::string Images::rewrite(const char* image, const JitOptions& options) {
  if (Cubin::startsAt({image, SELFMAG})) return rewriteCubin({image, Cubin::sizeAt(image)});
  if (magicOf(image) != kFatBinaryMagic)
    return rewriteCubin(compile(CU_JIT_INPUT_PTX, {image, std::strlen(image) + 1}, options));
  const std::string_view fat(image, fatBinarySizeAt(image));
  const auto edited =
      editFatBinary(fat, deviceArchitectures(), [this](auto cubin) { return rewriteCubin(cubin); });
  return edited ? *edited : rewriteCubin(compile(CU_JIT_INPUT_FATBINARY, fat, options));
}

std::string Images::rewriteCubin(std::string_view cubin) {
  const Cubin view(cubin);
  std::vector<std::string_view> kernels;
  for (const CodeSection& section : view.code()) {
    if (section.isKernel) kernels.push_back(section.name);
  }
  const std::set<std::string_view> spared = link_.filteredOut(kernels);
  std::string hooked = addHooksToCubin(cubin, spared);
  const uint64_t key = Cubin(hooked).codeHash();
  auto original = std::make_shared<OriginalCubin>(
      OriginalCubin{std::string(cubin), hashBytes(cubin), true, spared.size() < kernels.size()});
  const std::lock_guard lock(mutex_);
  originalByHookedCode_.try_emplace(key, std::move(original));
  return hooked;
}

std::shared_ptr<const OriginalCubin> Images::originalOf(std::string_view loadedCubin) {
  const uint64_t key = Cubin(loadedCubin).codeHash();
  const std::lock_guard lock(mutex_);
  if (const auto found = originalByHookedCode_.find(key); found != originalByHookedCode_.end())
    return found->second;
  return std::make_shared<OriginalCubin>(
      OriginalCubin{std::string(loadedCubin), hashBytes(loadedCubin), false});
}

const char* Images::keep(std::string bytes) {
  const uint64_t hash = hashBytes(bytes);
  const std::lock_guard lock(mutex_);
  return keptByHash_.try_emplace(hash, std::move(bytes)).first->second.c_str();
}

}  // namespace warpsim::capture

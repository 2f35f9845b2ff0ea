#include <warpsim/explain/libraries.hpp>

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include <warpsim/validation/profiles/lines.hpp>

namespace warpsim::explain {
namespace {

using Marks = std::vector<std::string_view>;

/// Collectives leave most SMs to the kernels that run beside them, and never take several blocks of each.
constexpr uint64_t kMostCollectiveBlocks = 256;

struct Signature {
  Library library;
  /// Parts of the function's name and namespaces, with a blank at each end of each: " cub " is a whole
  /// namespace, " cublas" a beginning, and "xmma" may stand anywhere. A user's kernel may take a library's
  /// types, so its arguments are not searched for these.
  Marks inFunction;
  /// Parts of the whole name, for profilers that leave the namespaces out.
  Marks anywhere;
};

constexpr Library kCollective{"a communication library", "", true};
constexpr Library kPrecompiled{"a precompiled library"};

/// Splits a list of name fragments at each '|'.
Marks marksOf(std::string_view list) {
  Marks marks;
  for (size_t end = 0; end != std::string_view::npos; list.remove_prefix(end + 1)) {
    end = list.find('|');
    marks.push_back(list.substr(0, end));
  }
  return marks;
}

/// The first that matches counts, so a library comes before those that it is built from.
const std::vector<Signature>& signatures() {
  static const std::vector<Signature> known = {
      {{"NCCL", "", true}, marksOf(" nccl")},
      {kCollective, marksOf(" nvshmem| mscclpp| deep_ep | userbuffers_")},
      {{"torch.compile", "let torch.compile tune num_warps and the tiles, with mode=\"max-autotune\""},
       marksOf(" triton_poi_| triton_red_| triton_per_| triton_tem_| triton_for_| triton_spl_| triton_ |"
               " triton__")},
      {{"PyTorch"},
       marksOf(" at | native | at_cuda_detail | pytorch_flash | fmha_cutlass| cunn_|"
               " vectorized_elementwise_kernel | unrolled_elementwise_kernel |"
               " elementwise_kernel_with_index | index_elementwise_kernel | distribution_elementwise_|"
               " vectorized_layer_norm_kernel | layer_norm_grad_input_kernel| GammaBetaBackward|"
               " RowwiseMomentsCUDAKernel | softmax_warp_forward | softmax_warp_backward |"
               " multi_tensor_apply_kernel | CatArrayBatchedCopy| indexSelectLargeIndex |"
               " indexSelectSmallIndex | nll_loss_forward_reduce_| nll_loss_backward_reduce_|"
               " batch_norm_collect_statistics_"),
       marksOf("at::native::|gpu_kernel_impl|, ReduceOp<|at::ReduceOp<")},
      {{"cuDNN", "let cuDNN time its algorithms, as torch.backends.cudnn.benchmark = True does"},
       marksOf("cudnn|_fprop_implicit|_dgrad_implicit|_wgrad_implicit|_wgrad_indexed| dgrad_engine |"
               " dgrad2d_| wgrad_alg| implicit_convolve| precomputed_convolve| explicit_convolve|"
               " winogradForward| winogradWgrad| nchwToNhwcKernel | nhwcToNchwKernel |"
               " nhwcAddPaddingKernel | bn_fw_| bn_bw_| pooling_fw_| pooling_bw_| softmax_fw_| softmax_bw_|"
               " op_tensor_kernel| op_generic_tensor_kernel |reduce_tensor_kernel|"
               "reduce_tensor_index_kernel| RNN_persist_| RNN_blockPersist_| RNN_skipInput|"
               " RNN_bidirectional_| persistRNN_| elemWiseRNNcell |_elementWise_|_1C11_| SbarGenBitMask|"
               " ampere_lstm_| volta_lstm_"),
       marksOf("cudnnTensor")},
      {{"cuSPARSE"},
       marksOf(" cusparse| csrmv_v|bsrxmv_| bsrmv_| bsrmm_| bsrsv2_| bsrsm2_| bsric02_| bsrilu02_| csrilu0_|"
               " csric0_|bsr_large_core |csr_large_core | pcrGtsv| crGlobal")},
      {{"cuSOLVER"},
       marksOf(" cusolver| getrf_pivot | getf2_cta| geqr2_| sytrd4_| larfg_kernel| laed2_| laed3_| laed4_|"
               " lasr_R| latrd_| ormqr_cta| ormql_cta| ipiv_lower_| chase_bulge_| batch_parallel_jacobi_|"
               " batch_trsv_| batch_gemmnn_| gemvc_template_| sulu_")},
      {{"cuBLAS", "time the other algorithms that cublasLtMatmulAlgoGetHeuristic offers"},
       marksOf(" cublas| nvjet_|xmma| gemv2T_kernel| gemv2N_kernel| gemvNSP_kernel| gemvx | gemmk1_kernel |"
               " gemmSN_| splitKreduce_kernel |gemmEx_kernel |gemm_largek|_kernel1x1_core "),
       marksOf("cublasGemv")},
      {{"cuBLAS"},
       marksOf(
           " syherk_kernel| syhemm_kernel| syhemv| cuds_| geam_kernel | trsm_left_kernel |"
           " trsm_right_kernel | trsm_batch_| batch_trsm_| kernel_trsm_| tbmv_| tbsv_| tpmv_| tpsv_|"
           " trmm_| trmm2_|_64addr|_readWrite_alignment_| region_transform_ABC_|_semiwarp | axpy_kernel_val |"
           " scal_kernel_val | iamax_kernel | iamin_kernel "),
       marksOf("cublasDot|cublasNrm2|cublasAxpy")},
      {{"cuFFT", "pad the transform to a product of 2, 3, 5 and 7, if it is none"},
       marksOf(" regular_fft| vector_fft| multi_bluestein_fft| prime_fft| spRadix0| dpRadix0| spVector0|"
               " dpVector0"),
       marksOf("kernel_arguments_t<")},
      {{"cuRAND"},
       marksOf(" gen_sequenced| gen_quasi| gen_mtgp | cpy_mtgp | generate_seed_pseudo| curandMT19937")},
      {{"FlashAttention"}, {}, marksOf("Flash_fwd_kernel_traits|Flash_bwd_kernel_traits|flash::Flash")},
      {{"CUTLASS", "where you instantiate the kernel, choose another tile or number of stages"},
       marksOf(" cutlass"),
       marksOf("Kernel<cutlass_|Kernel2<cutlass_|device_kernel<cutlass|device_kernel<Gemm")},
      {{"Thrust"}, marksOf(" thrust | _kernel_agent ")},
      {{"CUB"},
       marksOf(" cub | DeviceRadixSort| DeviceReduce| DeviceScan| DeviceSelect| DeviceMergeSort|"
               " DeviceSegmented| DeviceHistogram| DeviceCompactInit")},
      {{"TensorRT"}, marksOf(" tensorrt_llm | nvinfer1 | __myl_| trt_| fmhaSm")},
      {{"FlashInfer"}, marksOf(" flashinfer ")},
      {{"TensorFlow"}, marksOf(" tensorflow | EigenMetaKernel ")},
  };
  return known;
}

/// "void a::b<int>(int)" gives " void a b ".
std::string functionOf(std::string_view name) {
  std::string function = " ";
  size_t depth = 0;
  for (const char c : name) {
    if (c == '<' || c == '(') ++depth;
    const bool inWord = depth == 0 && (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_');
    if (inWord || function.back() != ' ') function += inWord ? c : ' ';
    if ((c == '>' || c == ')') && depth > 0) --depth;
  }
  return function.back() == ' ' ? function : function + ' ';
}

/// "blockAllReduce_f32" gives " block all reduce f32 ".
std::string wordsIn(std::string_view function) {
  std::string words;
  for (const char c : function) {
    const bool startsWord = c >= 'A' && c <= 'Z' && words.back() >= 'a' && words.back() <= 'z';
    if (startsWord) words += ' ';
    words += c == '_' ? ' ' : c;
  }
  return validation::lowered(words);
}

bool hasAny(std::string_view text, const Marks& marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return validation::contains(text, mark); });
}

bool isNamedAsCollective(std::string_view function) {
  static const Marks kOperations =
      marksOf("allreduce|allgather|reducescatter|alltoall|all2all|sendrecv|crossdevicereduce");
  static const Marks kWithinOneGpu = marksOf(" warp| block| cluster");
  return hasAny(validation::folded(function), kOperations) && !hasAny(wordsIn(function), kWithinOneGpu);
}

/// Generated kernels have no C++ signature, and are named after their architecture and their tile, as in
/// "ampere_sgemm_128x64_nn" or "bmm_t64x32x128_sm100f".
bool isNamedAsPrecompiled(std::string_view name) {
  static const Marks kArchitectures =
      marksOf(" kepler | maxwell | pascal | volta | turing | ampere | hopper | sm5| sm6| sm7| sm8| sm9| sm1");
  if (name.find_first_of("(<: ") != std::string_view::npos) return false;
  bool hasTile = false;
  for (size_t i = 1; i + 1 < name.size(); ++i)
    hasTile |= name[i] == 'x' && validation::isDigit(name[i - 1]) && validation::isDigit(name[i + 1]);
  return hasTile && hasAny(wordsIn(functionOf(name)), kArchitectures);
}

}  // namespace

const Library* libraryOf(std::string_view kernelName, uint64_t blocks) {
  const std::string function = functionOf(kernelName);
  const auto known = std::ranges::find_if(signatures(), [&](const Signature& signature) {
    return hasAny(function, signature.inFunction) || hasAny(kernelName, signature.anywhere);
  });
  const Library* library = known == signatures().end() ? nullptr : &known->library;
  if (library != nullptr && library->communicates) return library;
  if (blocks <= kMostCollectiveBlocks && isNamedAsCollective(function)) return &kCollective;
  return library == nullptr && isNamedAsPrecompiled(kernelName) ? &kPrecompiled : library;
}

bool isNamedAsMatrixProduct(std::string_view kernelName) {
  static const Marks kWords = marksOf(
      "gemm|matmul| mma|xmma|hmma|wmma| wgmma| bmm | nvjet | cutlass| fmha| flash| attn | fprop |"
      " dgrad| wgrad|scudnn| attention ");
  return hasAny(wordsIn(functionOf(kernelName)), kWords) || validation::contains(kernelName, "<cutlass_");
}

}  // namespace warpsim::explain

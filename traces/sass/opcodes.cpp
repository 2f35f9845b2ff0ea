#include <warpsim/traces/sass/opcodes.hpp>

#include <array>
#include <unordered_map>

namespace warpsim::traces {
namespace {

struct Group {
  Work work;
  uint32_t sinceArchitecture;
  std::string_view mnemonics;
};

// From the instruction set tables of NVIDIA's CUDA Binary Utilities guide, Kepler to Blackwell.
constexpr auto kGroups = std::to_array<Group>({
    {Work::Fp32, 0, "FADD FADD32I FMUL FMUL32I FFMA FFMA32I FMAD FSWZ FSWZADD FADD2 FMUL2 FFMA2 RRO"},
    {Work::Fp16, 53, "HADD2 HADD2_32I HMUL2 HMUL2_32I HFMA2 HFMA2_32I HSET2 HSETP2 HMNMX2 FHADD FHFMA"},
    {Work::Fp64, 13, "DADD DMUL DFMA DSET DSETP DMNMX"},
    {Work::Integer, 0,
     "IADD IADD3 IADD32I IABS IMNMX ISCADD ISCADD32I ISET ISETP ICMP ISAD LEA LOP LOP3 LOP32I SHF SHL SHR "
     "BFE BFI BMSK "
     "MOV MOV32I PRMT SEL SGXT PLOP3 PSET PSETP CSET CSETP P2R R2P FSEL FSET FSETP FMNMX FMNMX3 FCMP "
     "VABSDIFF VABSDIFF4 "
     "VIMNMX VIMNMX3 VIADDMNMX VHMNMX VOTE VOTEU CS2R I2I I2IP I2FP F2FP F2IP ELECT LEPC"},
    {Work::IntegerMultiply, 0, "IMAD IMAD32I IMADSP IMUL IMUL32I XMAD IDP IDP4A VIADD VADD VMAD"},
    {Work::Special, 0, "MUFU FCHK"},
    {Work::Conversion, 0, "F2F F2I I2F FRND POPC FLO BREV"},
    {Work::Uniform, 75,
     "R2UR UBMSK UBREV UCLEA UF2FP UFLO UIADD3 UIMAD UISETP ULDC ULEA ULEPC ULOP ULOP3 ULOP32I UMOV UP2UR "
     "UPLOP3 UPOPC "
     "UPRMT UPSETP UR2UP USEL USGXT USHF USHL USHR UFADD UFMUL UFFMA UFSEL UFSETP UFMNMX UF2F UF2I UI2F "
     "UI2FP UIABS UIMNMX "
     "UVIADD UVIMNMX CS2UR"},
    {Work::Tensor, 70, "HMMA"},
    {Work::Tensor, 72, "IMMA"},
    {Work::Tensor, 75, "BMMA"},
    {Work::Tensor, 80, "DMMA"},
    {Work::Tensor, 89, "QMMA OMMA"},
    {Work::Nop, 0,
     "NOP YIELD PMTRIG BPT ERRBAR CGAERRBAR CCTL CCTLL CCTLT UCCTL FENCE ACQBULK PREEXIT ENDCOLLECTIVE "
     "UTMACCTL UTMAPF "
     "UBLKPF SETCTAID SETLMEMBASE GETLMEMBASE USETSHMSZ QSPC"},
    {Work::Branch, 0,
     "BRA BRX BRXU JMP JMX JMXU CALL CAL JCAL RET BSSY BSYNC BREAK BRK CONT SSY SYNC PBK PCNT PRET PEXIT "
     "WARPSYNC BMOV "
     "RPCMOV RTT RTE KILL"},
    {Work::Exit, 0, "EXIT"},
    {Work::Sleep, 70, "NANOSLEEP"},
    {Work::SpecialRegister, 0, "S2R S2UR B2R R2B"},
    {Work::SetRegisters, 90, "USETMAXREG"},
    {Work::Load, 0, "LD LDG LDL LDS LDU LDSLK"},
    {Work::Load, 75, "LDSM"},
    {Work::Store, 0, "ST STG STL STS STSCUL"},
    {Work::Store, 90, "STSM STAS"},
    {Work::Atomic, 11, "ATOM ATOMG ATOMS SUATOM"},
    {Work::Reduction, 11, "RED REDG REDAS SURED"},
    {Work::Texture, 0, "TEX TEXS TLD TLDS TLD4 TLD4S TMML TXD TXQ SULD SUST SUQUERY"},
    {Work::Constant, 0, "LDC LDCU"},
    {Work::Shuffle, 30, "SHFL"},
    {Work::Shuffle, 70, "MATCH MOVM"},
    {Work::Shuffle, 80, "REDUX CREDUX"},
    {Work::Fence, 0, "MEMBAR"},
    {Work::Barrier, 0, "BAR"},
    {Work::ClusterArrive, 90, "UCGABAR_ARV"},
    {Work::ClusterWait, 90, "UCGABAR_WAIT"},
    {Work::AsyncCopy, 80, "LDGSTS"},
    {Work::AsyncCommit, 80, "LDGDEPBAR"},
    {Work::DependenceWait, 0, "DEPBAR TEXDEPBAR"},
    {Work::BarrierSignal, 80, "ARRIVES"},
    {Work::BarrierSignal, 90, "SYNCS"},
    {Work::BulkLoad, 90, "UTMALDG UBLKCP"},
    {Work::BulkStore, 90, "UTMASTG UTMAREDG UBLKRED"},
    {Work::BulkCommit, 90, "UTMACMDFLUSH"},
    {Work::GroupMma, 90, "HGMMA IGMMA QGMMA BGMMA"},
    {Work::GroupWait, 90, "WARPGROUP WARPGROUPSET"},
});

std::unordered_map<std::string_view, OpcodeInfo> byMnemonic() {
  std::unordered_map<std::string_view, OpcodeInfo> table;
  for (const Group& group : kGroups) {
    for (size_t begin = 0; begin < group.mnemonics.size();) {
      const std::string_view mnemonic =
          group.mnemonics.substr(begin, group.mnemonics.find(' ', begin) - begin);
      table[mnemonic] = {group.work, group.sinceArchitecture};
      begin += mnemonic.size() + 1;
    }
  }
  return table;
}

Work mbarrierWork(std::string_view opcode) {
  if (hasModifier(opcode, "PHASECHK")) return Work::BarrierAwait;
  // What remains sets an mbarrier up or invalidates it.
  return hasModifier(opcode, "ARRIVE") ? Work::BarrierSignal : Work::Store;
}

}  // namespace

OpcodeInfo describeOpcode(std::string_view opcode) {
  // Never destroyed: the capture library decodes instructions while the traced program exits.
  static const auto* const kTable = new auto(byMnemonic());
  const std::string_view mnemonic = mnemonicOf(opcode);
  const auto found = kTable->find(mnemonic);
  if (found == kTable->end()) return {};
  OpcodeInfo info = found->second;
  if (mnemonic == "SYNCS") info.work = mbarrierWork(opcode);
  if (opcode.starts_with("UBLKCP.G")) info.work = Work::BulkStore;
  if (info.work == Work::GroupWait && !hasModifier(opcode, "DEPBAR")) info.work = Work::Nop;
  return info;
}

bool hasModifier(std::string_view opcode, std::string_view modifier) {
  for (size_t dot = opcode.find('.'); dot != std::string_view::npos; dot = opcode.find('.')) {
    opcode.remove_prefix(dot + 1);
    if (mnemonicOf(opcode) == modifier) return true;
  }
  return false;
}

}  // namespace warpsim::traces

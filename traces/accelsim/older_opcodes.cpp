#include <warpsim/traces/accelsim/older_opcodes.hpp>

#include <warpsim/traces/accelsim/instruction_text.hpp>
#include <warpsim/traces/sass/opcodes.hpp>

namespace warpsim::traces::accelsim {

std::string olderOpcode(std::string_view opcode) {
  const std::string_view mnemonic = mnemonicOf(opcode);
  const std::string modifiers(opcode.substr(mnemonic.size()));
  if (mnemonic == "REDG") return "RED" + modifiers;
  if (mnemonic == "STSM" || mnemonic == "STAS") return "STS";
  if (mnemonic == "REDAS") return "ATOMS";
  if (mnemonic == "VIADD") return "IADD3";
  if (mnemonic == "LDCU") return "ULDC" + modifiers;
  if (mnemonic == "ELECT") return "VOTE";
  if (mnemonic == "FENCE") return "MEMBAR";
  if (mnemonic == "FMNMX3") return "FMNMX";
  if (mnemonic == "VHMNMX") return "HMNMX2";
  if (isAmong(mnemonic, {"VIMNMX", "VIMNMX3", "VIADDMNMX"})) return "IMNMX";
  if (mnemonic.ends_with("GMMA") || isAmong(mnemonic, {"QMMA", "OMMA"})) return "HMMA";
  const bool hasNoCounterpart =
      isBulkCopy(mnemonic) || mnemonic.starts_with("UTMA") || mnemonic.starts_with("UCGABAR") ||
      mnemonic.starts_with("WARPGROUP") ||
      isAmong(mnemonic, {"SYNCS", "ARRIVES", "ENDCOLLECTIVE", "USETMAXREG", "USETSHMSZ", "CGAERRBAR",
                         "ACQBULK", "PREEXIT", "UCCTL", "LDGMC"}) ||
      describeOpcode(opcode).work == Work::Unknown;
  return hasNoCounterpart ? "NOP" : std::string(opcode);
}

}  // namespace warpsim::traces::accelsim

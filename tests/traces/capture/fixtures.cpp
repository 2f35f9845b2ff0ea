#include "traces/capture/fixtures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <warpsim/traces/capture/walk/launch_builder.hpp>
#include <warpsim/traces/capture/wire/bytes.hpp>
#include <warpsim/traces/cursors.hpp>
#include <warpsim/traces/sass/sass.hpp>

namespace fixtures {

using namespace warpsim;
using namespace warpsim::capture;

namespace {

constexpr uint32_t kArchitecture = 90;

std::pair<std::shared_ptr<const traces::Chunk>, traces::WarpTrace> findWarp(const traces::Launch& launch,
                                                                            size_t warp) {
  const traces::Trace trace = launch.open();
  for (size_t index = 0;; ++index) {
    const auto chunk = trace.readChunk(index);
    if (warp < chunk->warps.size()) return {chunk, chunk->warps[warp]};
    warp -= chunk->warps.size();
  }
}

}  // namespace

std::vector<Encoding> assemble(const Sass& sass) {
  std::vector<Encoding> code;
  for (const std::string& line : sass) {
    const traces::Instruction instruction = traces::parseSass(line);
    Encoding encoding =
        Encoding{0x918, 0x000fea0003800000}.with(kGuardField, instruction.guard.empty() ? kAlways : 0);
    if (instruction.opcode.starts_with("BRA")) {
      const int64_t distance = std::stol(instruction.operands) - std::ssize(code) - 1;
      encoding = encoding.with(kOpcodeField, 0x947)
                     .with({32, 2}, instruction.opcode == "BRA" ? 0 : 2)
                     .withJump(distance, kArchitecture);
    } else if (instruction.opcode == "BRXU") {
      encoding = encoding.with(kOpcodeField, 0x958).withJump(-std::ssize(code) - 1, kArchitecture);
    } else if (instruction.opcode == "BSSY" || instruction.opcode == "BSYNC") {
      encoding = encoding.with({16, 4}, std::stoul(instruction.operands.substr(1)));
    }
    code.push_back(encoding);
  }
  return code;
}

std::string listingOf(const Sass& sass) {
  std::string text = fmt::format(".text.{}:\n", kKernel);
  for (size_t i = 0; i < sass.size(); ++i) text += fmt::format("   /*{:04x}*/   {} ;\n", 16 * i, sass[i]);
  return text;
}

std::string cubinOf(const std::vector<Encoding>& code) {
  std::string file(sizeof(Elf64_Ehdr), '\0'), names(1, '\0'), table(sizeof(Elf64_Shdr), '\0');
  const auto section = [&](const std::string& name, Elf64_Shdr header, std::string_view content) {
    header.sh_name = names.size();
    names += name + '\0';
    if (header.sh_type == SHT_STRTAB) content = names;
    header.sh_offset = file.size();
    header.sh_size = content.size();
    file += content;
    table += bytesOf(header);
  };
  const std::string_view text(reinterpret_cast<const char*>(code.data()), code.size() * kInstructionBytes);
  const Elf64_Sym symbols[] = {{},
                               {.st_info = STT_FUNC, .st_other = 0x10, .st_shndx = 1, .st_size = text.size()},
                               {.st_info = STT_FUNC, .st_shndx = 2, .st_size = kInstructionBytes}};
  section(fmt::format(".text.{}", kKernel),
          {.sh_type = SHT_PROGBITS, .sh_flags = SHF_EXECINSTR, .sh_info = 1}, text);
  section(".text.helper", {.sh_type = SHT_PROGBITS, .sh_flags = SHF_EXECINSTR, .sh_info = 2},
          "a helper's code.");
  section(".symtab", {.sh_type = SHT_SYMTAB}, bytesOf(symbols));
  section(".nv.info", {}, {"\x04\x2f\x08\0\x01\0\0\0\x18\0\0\0", 12});
  section(fmt::format(".nv.info.{}", kKernel), {}, {"\x02\x4c\x03\0", 4});
  section(".shstrtab", {.sh_type = SHT_STRTAB}, "");
  storeAt(file, 0,
          Elf64_Ehdr{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1, 0x41, 8},
                     .e_machine = EM_CUDA,
                     .e_shoff = file.size(),
                     .e_flags = kArchitecture << 8,
                     .e_shnum = 7,
                     .e_shstrndx = 6});
  return file + table;
}

KernelCode analyse(const Sass& sass) {
  const FunctionCode function{kKernel, assemble(sass)};
  return analyseKernel({&function, 1}, parseListing(listingOf(sass)), kArchitecture);
}

Records& Records::from(uint64_t blockNumber, uint32_t warpNumber) {
  header.block = blockNumber;
  header.warp = warpNumber;
  return *this;
}

Records& Records::add(uint32_t instruction, Event event, uint32_t mask, uint64_t base, int32_t stride) {
  header.stride = stride;
  return listed(instruction, event, mask, {base}, Form::Strided);
}

Records& Records::listed(uint32_t instruction, Event event, uint32_t mask,
                         const std::vector<uint64_t>& values, Form form) {
  header.pc = kCodeAddress + instruction * kInstructionBytes;
  header.event = event;
  header.form = form;
  header.mask = mask;
  words.insert(words.end(), {header.word(0), header.word(1), header.word(2)});
  words.insert(words.end(), values.begin(), values.end());
  return *this;
}

traces::Launch build(const Sass& sass, const Records& records, Shape shape) {
  const KernelCode code = analyse(sass);
  const CodeMap map(code, {{kKernel, kCodeAddress}});
  traces::LaunchInfo info{.name = "kernel", .shape = shape};
  traces::TraceWriter writer;
  LaunchBuilder builder(code, map, shape, writer);
  builder.add(records.words);
  builder.finish(info);
  return writer.finish(info, code.program);
}

std::vector<Issue> pathOf(const traces::Launch& launch, size_t warp) {
  const auto [chunk, trace] = findWarp(launch, warp);
  std::vector<Issue> path;
  traces::PathCursor cursor(trace.steps.of(chunk->steps));
  while (const traces::Step* step = cursor.next()) {
    for (uint32_t i = 0; i < step->count; ++i) path.push_back({step->first + i, step->mask});
  }
  return path;
}

std::vector<std::vector<uint64_t>> operandsOf(const traces::Launch& launch, uint32_t instruction,
                                              traces::Operand operand, size_t warp) {
  const auto [chunk, trace] = findWarp(launch, warp);
  traces::SeriesCursor cursor;
  for (const traces::Series& series : trace.series.of(chunk->series)) {
    if (series.site == siteOf(instruction, operand))
      cursor = traces::SeriesCursor(series.runs.of(chunk->runs));
  }
  std::vector<std::vector<uint64_t>> executions(
      std::ranges::count(pathOf(launch, warp), instruction, &Issue::instruction));
  for (std::vector<uint64_t>& values : executions) {
    const traces::Access access = cursor.next();
    const traces::LanePattern& pattern = chunk->patterns[access.pattern];
    if (operand == traces::Operand::Value) values.push_back(access.base);
    for (int lane = 0; lane < std::popcount(pattern.mask); ++lane)
      values.push_back(access.base + chunk->offsets[pattern.firstOffset + lane]);
  }
  return executions;
}

}  // namespace fixtures

#include <warpsim/traces/capture/code/cubin.hpp>

#include <algorithm>

#include <warpsim/base/hash.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/traces/capture/wire/bytes.hpp>

namespace warpsim::capture {
namespace {

constexpr uint8_t kEntrySymbolFlag = 0x10;
constexpr uint8_t kSizedAttribute = 4;
constexpr uint8_t kRegistersAttribute = 0x2f;
constexpr uint8_t kBarriersAttribute = 0x4c;
/// Sections grow by multiples of this, which keeps the ones behind them aligned.
constexpr uint64_t kGrowthUnit = 1024;

template <class T>
std::vector<T> loadTable(std::string_view bytes, uint64_t offset, uint64_t count) {
  const std::string_view table = slice(bytes, offset, std::min<uint64_t>(count, UINT32_MAX) * sizeof(T));
  std::vector<T> items(count);
  std::copy(table.begin(), table.end(), reinterpret_cast<char*>(items.data()));
  return items;
}

/// Room that is made at some offsets of a file.
class Insertions {
 public:
  void add(uint64_t offset, uint64_t bytes) { bytesAt_[offset] += bytes; }

  std::string applyTo(std::string_view original) {
    std::string result;
    uint64_t copied = 0;
    for (const auto& [offset, bytes] : bytesAt_) {
      result.append(slice(original, copied, offset - copied)).append(bytes, '\0');
      copied = offset;
      totalUpTo_[offset] = result.size() - offset;
    }
    return result.append(original.substr(copied));
  }

  uint64_t moved(uint64_t offset) const {
    const auto next = totalUpTo_.upper_bound(offset);
    return next == totalUpTo_.begin() ? offset : offset + std::prev(next)->second;
  }

 private:
  std::map<uint64_t, uint64_t> bytesAt_;
  std::map<uint64_t, uint64_t> totalUpTo_;
};

void moveSegments(std::string& file, const Elf64_Ehdr& header, const Insertions& insertions) {
  for (uint64_t i = 0; i < header.e_phnum; ++i) {
    const uint64_t place = header.e_phoff + i * sizeof(Elf64_Phdr);
    auto segment = loadAt<Elf64_Phdr>(file, place);
    const uint64_t end = insertions.moved(segment.p_offset + segment.p_filesz);
    segment.p_offset = insertions.moved(segment.p_offset);
    segment.p_memsz += end - segment.p_offset - segment.p_filesz;
    segment.p_filesz = end - segment.p_offset;
    storeAt(file, place, segment);
  }
}

/// Each section's own function, and any that reached to its end, now reach to its new end.
void growSymbols(std::string& file, const Elf64_Shdr& table, const std::vector<Elf64_Shdr>& before,
                 const std::vector<Elf64_Shdr>& after) {
  for (uint64_t i = 0; i < table.sh_size / sizeof(Elf64_Sym); ++i) {
    const uint64_t place = table.sh_offset + i * sizeof(Elf64_Sym);
    auto symbol = loadAt<Elf64_Sym>(file, place);
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx >= before.size()) continue;
    const uint64_t end = before[symbol.st_shndx].sh_size;
    if (end == after[symbol.st_shndx].sh_size ||
        (symbol.st_value != 0 && symbol.st_value + symbol.st_size != end))
      continue;
    symbol.st_size = after[symbol.st_shndx].sh_size - symbol.st_value;
    storeAt(file, place, symbol);
  }
}

}  // namespace

std::vector<Encoding> CodeSection::instructions() const {
  return loadTable<Encoding>(bytes, 0, bytes.size() / kInstructionBytes);
}

Cubin::Cubin(std::string_view bytes) : bytes_(bytes), header_(loadAt<Elf64_Ehdr>(bytes, 0)) {
  if (!startsAt(bytes) || header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_machine != EM_CUDA) {
    fail("the image is not a 64-bit cubin");
  }
  sections_ = loadTable<Elf64_Shdr>(bytes, header_.e_shoff, header_.e_shnum);
  if (header_.e_shstrndx >= sections_.size()) fail("the cubin has no section names");
  findCode();
}

void Cubin::findCode() {
  const auto table = std::ranges::find(sections_, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections_.end()) return;
  symbolTable_ = table - sections_.begin();
  const auto symbols = loadTable<Elf64_Sym>(bytes_, table->sh_offset, table->sh_size / sizeof(Elf64_Sym));
  std::vector<uint32_t> functionAtStart(sections_.size());
  for (uint32_t number = symbols.size(); number-- > 0;) {
    const Elf64_Sym& symbol = symbols[number];
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value == 0 &&
        symbol.st_shndx < sections_.size())
      functionAtStart[symbol.st_shndx] = number;
  }
  uint64_t total = 0;
  for (uint32_t index = 0; index < sections_.size(); ++index) {
    const Elf64_Shdr& section = sections_[index];
    if ((section.sh_flags & SHF_EXECINSTR) == 0 || !nameOf(section).starts_with(kCodePrefix)) continue;
    const uint32_t symbol = functionAtStart[index];
    const bool isKernel = symbol < symbols.size() && (symbols[symbol].st_other & kEntrySymbolFlag) != 0;
    code_.push_back(
        {index, symbol, nameOf(section).substr(kCodePrefix.size()), contentOf(section), isKernel});
    if ((total += section.sh_size) > bytes_.size()) fail("the cubin's code sections overlap");
  }
}

uint64_t Cubin::sizeAt(const char* start) {
  const auto header = loadAt<Elf64_Ehdr>({start, sizeof(Elf64_Ehdr)}, 0);
  uint64_t size = std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                           header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
  for (const Elf64_Shdr& section : loadTable<Elf64_Shdr>({start, size}, header.e_shoff, header.e_shnum)) {
    // Other types may have a size and no content, as those for shared memory do.
    if (section.sh_type == SHT_PROGBITS) size = std::max(size, section.sh_offset + section.sh_size);
  }
  return size;
}

uint32_t Cubin::architecture() const {
  return header_.e_flags >> (header_.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0) & 0xff;
}

const CodeSection& Cubin::function(std::string_view name) const {
  const auto found = std::ranges::find(code_, name, &CodeSection::name);
  if (found == code_.end()) fail("its module has no code for {}", name);
  return *found;
}

uint32_t Cubin::registers(const CodeSection& kernel) const {
  for (std::string_view value : attributes(".nv.info", kRegistersAttribute)) {
    if (loadAt<uint32_t>(value, 0) == kernel.symbol) return loadAt<uint32_t>(value, 4);
  }
  return sections_[kernel.index].sh_info >> 24;
}

uint32_t Cubin::barriers(const CodeSection& kernel) const {
  const auto values = attributes(".nv.info." + std::string(kernel.name), kBarriersAttribute);
  return values.empty() ? sections_[kernel.index].sh_flags >> 20 & 0x1f : loadAt<uint8_t>(values.front(), 0);
}

bool Cubin::hasSourceLines() const {
  return std::ranges::any_of(sections_,
                             [this](const Elf64_Shdr& section) { return nameOf(section) == ".debug_line"; });
}

uint64_t Cubin::codeHash() const {
  uint64_t hash = 0;
  for (const CodeSection& section : code_) hash = hashBytes(section.bytes, hashBytes(section.name, hash));
  return hash;
}

std::string Cubin::withCode(const std::map<uint32_t, std::vector<Encoding>>& replacements) const {
  Insertions insertions;
  std::vector<Elf64_Shdr> sections = sections_;
  for (const auto& [index, code] : replacements) {
    Elf64_Shdr& section = sections.at(index);
    const uint64_t size = std::max<uint64_t>(code.size() * kInstructionBytes, section.sh_size);
    insertions.add(section.sh_offset + section.sh_size, roundUp(size - section.sh_size, kGrowthUnit));
    section.sh_size = size;
  }
  std::string file = insertions.applyTo(bytes_);
  Elf64_Ehdr header = header_;
  header.e_shoff = insertions.moved(header.e_shoff);
  header.e_phoff = insertions.moved(header.e_phoff);
  storeAt(file, 0, header);
  moveSegments(file, header, insertions);
  for (size_t i = 0; i < sections.size(); ++i) {
    sections[i].sh_offset = insertions.moved(sections[i].sh_offset);
    storeAt(file, header.e_shoff + i * sizeof(Elf64_Shdr), sections[i]);
  }
  if (symbolTable_) growSymbols(file, sections[*symbolTable_], sections_, sections);
  for (const auto& [index, code] : replacements) {
    for (size_t i = 0; i < code.size(); ++i)
      storeAt(file, sections[index].sh_offset + i * kInstructionBytes, code[i]);
  }
  return file;
}

std::string_view Cubin::contentOf(const Elf64_Shdr& section) const {
  return slice(bytes_, section.sh_offset, section.sh_size);
}

std::string_view Cubin::nameOf(const Elf64_Shdr& section) const {
  const std::string_view names = contentOf(sections_[header_.e_shstrndx]);
  const std::string_view rest = names.substr(std::min<size_t>(section.sh_name, names.size()));
  return rest.substr(0, rest.find('\0'));
}

/// An attribute is a format, a kind, and 16 bits that are its value or the size of the value that follows.
std::vector<std::string_view> Cubin::attributes(std::string_view sectionName, uint8_t kind) const {
  std::vector<std::string_view> values;
  const auto section = std::ranges::find(sections_, sectionName, [this](const auto& s) { return nameOf(s); });
  if (section == sections_.end()) return values;
  const std::string_view content = contentOf(*section);
  for (uint64_t offset = 0; offset + 4 <= content.size(); offset += 4) {
    const bool sized = content[offset] == kSizedAttribute;
    const uint64_t size = sized ? loadAt<uint16_t>(content, offset + 2) : 0;
    if (loadAt<uint8_t>(content, offset + 1) == kind) {
      values.push_back(sized ? slice(content, offset + 4, size) : slice(content, offset + 2, 2));
    }
    offset += size;
  }
  return values;
}

}  // namespace warpsim::capture

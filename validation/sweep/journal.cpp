#include <warpsim/validation/sweep/journal.hpp>

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include <warpsim/base/error.hpp>
#include <warpsim/base/hash.hpp>

namespace warpsim::validation {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr std::string_view kFileEnding = ".sweep1";  // With the format's version.
constexpr size_t kChecksumLetters = 16;

template <class FiguresType, class Visit>
void forEachFigure(FiguresType& figures, Visit visit) {
  for (const FigureName& name : kFigureNames) visit(figures.*name.member);
  for (auto& share : figures.stallPct) visit(share);
}

std::string encode(uint64_t key, const SweepOutcome& outcome) {
  Json figures = Json::array();
  forEachFigure(*outcome.simulated, [&](auto figure) { figures.push_back(figure ? Json(*figure) : Json()); });
  Json causes = Json::array();
  for (const Cause& cause : outcome.causes) causes.push_back(Json::array({cause.id, cause.points}));
  return Json::array({key, figures, outcome.theoreticalPct, outcome.boundBy, causes, outcome.notes})
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

SweepOutcome decode(const Json& fields) {
  SweepOutcome outcome{
      .simulated = Figures{}, .theoreticalPct = fields.at(2), .boundBy = fields.at(3), .notes = fields.at(5)};
  size_t index = 0;
  forEachFigure(*outcome.simulated, [&](auto& figure) {
    if (const Json& value = fields.at(1).at(index++); !value.is_null()) figure = value.get<double>();
  });
  for (const Json& cause : fields.at(4)) {
    if (cause.at(0).get<size_t>() < kCauseNames.size()) outcome.causes.push_back({cause.at(0), cause.at(1)});
  }
  return outcome;
}

}  // namespace

Journal::Journal(fs::path folder) : folder_(std::move(folder)) {
  createFolder(folder_);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == kFileEnding) readFile(entry.path());
  }
}

void Journal::readFile(const fs::path& path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::string_view record =
        std::string_view(line).substr(std::min(line.size(), kChecksumLetters + 1));
    if (!line.starts_with(hashText(hashBytes(record)))) continue;
    try {
      const Json fields = Json::parse(record);
      saved_.emplace(fields.at(0), std::make_shared<const SweepOutcome>(decode(fields)));
    } catch (const Json::exception&) {
      continue;  // Its replay runs again, as a torn line's does.
    }
  }
}

SharedOutcome Journal::find(uint64_t key) const {
  const auto found = saved_.find(key);
  return found == saved_.end() ? nullptr : found->second;
}

void Journal::add(uint64_t key, const SweepOutcome& outcome) {
  const std::string record = encode(key, outcome);
  const std::lock_guard lock(mutex_);
  if (!log_) {
    createFolder(folder_);  // The same sweep, run twice at once, may have removed it.
    std::random_device random;
    log_.emplace(folder_ / fmt::format("{:08x}{:08x}{}", random(), random(), kFileEnding));
  }
  log_->append(fmt::format("{} {}", hashText(hashBytes(record)), record));
}

}  // namespace warpsim::validation

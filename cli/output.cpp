#include "cli/output.h"

#include <utility>

#include "backends/os/files.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"
#include "compiler/json/json.h"

namespace sbxc::cli {
namespace {

ErrorFormat chosen_error_format = ErrorFormat::text;
std::optional<std::string> deferred_lines;

}  // namespace

void choose_error_format(ErrorFormat format) {
    chosen_error_format = format;
}

void report(const Error& error) {
    const bool as_data = chosen_error_format == ErrorFormat::json;
    os::write(os::Stream::error, as_data
                                     ? compact_json(Value::object({{"error", error_as_data(error)}})) + '\n'
                                     : describe_error(error));
}

void print(std::string_view text) {
    os::write(os::Stream::output, text);
}

bool may_use_colour() {
    auto variables = os::environment();
    return variables["NO_COLOR"].empty() && variables["TERM"] != "dumb";
}

void log_line(std::string_view kind, std::string_view text) {
    const std::string line = formatted("sbxc: {}: {}\n", kind, printable(text));
    if (!deferred_lines || deferred_lines->size() > limits::mebibyte) {
        os::write(os::Stream::error, line);
    } else if (!contains(*deferred_lines, line)) {
        *deferred_lines += line;
    }
}

DeferredLog::DeferredLog() {
    deferred_lines.emplace();
}

DeferredLog::~DeferredLog() {
    os::write(os::Stream::error, std::exchange(deferred_lines, std::nullopt).value_or(""));
}

std::string describe_error(const Error& error) {
    const std::string place = error.place().describe();
    std::string text = formatted("sbxc: error[{}]: {}{}{}\n", error.code().name, printable(place),
                                 place.empty() ? "" : ": ", printable(error.message()));
    for (const auto line : split(error.place().excerpt, '\n')) {
        if (!line.empty()) text += formatted("  {}\n", printable(line));
    }
    if (!error.fix().empty()) text += formatted("  fix: {}\n", printable(error.fix()));
    return text;
}

Value error_as_data(const Error& error) {
    const auto& place = error.place();
    Value data =
        Value::object({{"code", error.code().name}, {"message", error.message()}, {"fix", error.fix()}});
    if (!place.file.empty()) data.add("file", place.file);
    if (place.line > 0) data.add("line", place.line);
    if (place.column > 0) data.add("column", place.column);
    if (!place.field.empty()) data.add("field", place.field);
    return data;
}

}  // namespace sbxc::cli

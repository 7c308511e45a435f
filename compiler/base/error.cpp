#include "compiler/base/error.h"

#include <system_error>

#include "compiler/base/format.h"

namespace sbxc {

std::string Place::describe() const {
    std::string result = file;
    if (line > 0) result += formatted(":{}", line);
    if (line > 0 && column > 0) result += formatted(":{}", column);
    if (!field.empty()) result += (result.empty() ? "" : ": ") + field;
    return result;
}

Error::Error(ErrorCode code, std::string message, std::string fix, Place place)
    : details_(
          std::make_shared<Details>(Details{code, std::move(message), std::move(fix), std::move(place)})) {}

Error system_failure(std::string_view action, int error_number, std::string fix) {
    if (fix.empty()) fix = "check the path, its permissions, and the host's free space and limits";
    return {errors::io, formatted("cannot {}: {}", action, std::generic_category().message(error_number)),
            std::move(fix)};
}

}  // namespace sbxc

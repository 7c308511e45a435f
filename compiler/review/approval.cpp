#include "compiler/review/approval.h"

#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc {

std::string describe_approval(const Summary& summary, const Sandbox& sandbox, bool colour) {
    std::string text = formatted("  $ {}\n", printable(shell_join(sandbox.argv)));
    const std::string_view mark = colour ? "\x1b[1;33m!\x1b[0m" : "!";
    for (const auto& concern : summary.concerns)
        text += formatted("{} {}\n", mark, printable(concern.message));
    if (sandbox.network.mode != NetworkMode::none)
        text += formatted("{} network: {}\n", mark, name_of(sandbox.network.mode));
    return text;
}

}  // namespace sbxc

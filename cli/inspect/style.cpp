#include "cli/inspect/style.h"

#include <algorithm>

#include "backends/os/files.h"
#include "cli/output.h"

namespace sbxc {

TextStyle output_style() {
    constexpr int widest = 140;
    TextStyle style;
    if (!os::is_terminal(os::Stream::output)) return style;
    style.colour = cli::may_use_colour();
    if (const auto columns = os::terminal_columns(os::Stream::output); columns > 0)
        style.width = static_cast<std::size_t>(std::min(*columns, widest));
    return style;
}

}  // namespace sbxc

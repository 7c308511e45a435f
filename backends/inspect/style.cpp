#include "backends/inspect/style.h"

#include <algorithm>

#include "backends/host/files.h"

namespace sbxc {

TextStyle output_style() {
    constexpr int widest = 140;
    TextStyle style;
    if (!host::is_terminal(host::Stream::output)) return style;
    auto variables = host::environment();
    style.colour = variables["NO_COLOR"].empty() && variables["TERM"] != "dumb";
    if (const auto columns = host::terminal_columns(host::Stream::output); columns > 0)
        style.width = static_cast<std::size_t>(std::min(*columns, widest));
    return style;
}

}  // namespace sbxc

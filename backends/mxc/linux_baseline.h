#pragma once

#include <array>
#include <string_view>

// What lxc-exec 0.8 and later show, read-only, whatever the config says.
namespace sbxc::mxc::baseline {

// Each is shown at the root and under /usr. Where /usr is merged, the two are separate mounts of one tree.
inline constexpr std::array<std::string_view, 6> twice{"bin", "sbin", "lib", "lib32", "lib64", "libx32"};
inline constexpr std::array<std::string_view, 3> once{"/etc", "/usr/libexec", "/usr/share"};

// Holds a socket that looks up names for anyone, even from a sandbox without a network.
inline constexpr std::string_view resolver = "/run/systemd/resolve";

}  // namespace sbxc::mxc::baseline

#include "backends/held/holder.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "backends/os/files.h"
#include "compiler/base/error.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"

namespace sbxc::held {
namespace {

constexpr std::size_t max_named_files = 20;
// For one launch. A command can make holes and hard links at no cost, and sbxc must read or copy each.
constexpr std::uint64_t gibibyte = 1024 * limits::mebibyte;
constexpr std::uint64_t max_hole_bytes = 32 * gibibyte;
constexpr std::uint64_t max_linked_bytes = 4 * gibibyte;
constexpr std::uint64_t max_taken_bytes = gibibyte;
constexpr std::chrono::seconds max_wait_for_writers{5};
constexpr int max_copies = 3;

void spend(std::uint64_t& spent, std::uint64_t bytes, std::uint64_t limit, std::string_view what) {
    if (bytes > limit - spent)
        throw Error(errors::limit_exceeded,
                    formatted("one launch holds at most {} GiB of {}", limit / gibibyte, what), "");
    spent += bytes;
}

}  // namespace

Holder::Holder(const Path& state, const Path& workspace, const MountTable& files, Log log, Record record)
    : state_(state),
      workspace_(workspace),
      store_(state, workspace),
      is_reachable_(files.can_write_host(state)),
      can_write_workspace_(files.can_write_host(workspace)),
      log_(std::move(log)),
      record_(std::move(record)) {}

void Holder::require_unreachable() const {
    if (is_reachable_) {
        throw Error(errors::io, formatted("the command could write to {}", state_.text()),
                    "create that directory, or set XDG_STATE_HOME to one outside the workspace");
    }
}

Path Holder::private_directory(std::string_view name) const {
    require_unreachable();
    return state_ / "copies" / name;
}

Item Holder::hold(Item item, const Content& content, Durability durability) {
    require_unreachable();
    spend(hole_bytes_, content.holes, max_hole_bytes, "holes in sparse files");
    if (content.has_other_names)
        spend(linked_bytes_, content.size - content.holes, max_linked_bytes, "hard links");
    return held_.emplace_back(store_.add(std::move(item), content, durability));
}

void Holder::rescue(const Item& item, const Content& content) {
    const auto attempt = [](const std::function<void()>& work) -> std::optional<Error> {
        try {
            work();
            return std::nullopt;
        } catch (const Error& error) {
            return error;
        }
    };
    const auto failure = attempt([&] { hold(item, content, Durability::cached); });
    if (!failure) return;
    const Path copy = workspace_ / name_aside(item.path.name());
    const bool is_copied = failure->code().name != errors::limit_exceeded.name && can_write_workspace_ &&
                           !attempt([&] { write_entry(copy, content); });
    warn(formatted("{} cannot be held: {}. It {}", item.path.text(), failure->message(),
                   is_copied ? "is now " + copy.text() : "has ended with the sandbox"));
}

void Holder::take(const Item& item, const std::optional<Content>& remainder) {
    const Path aside = item.path.parent() / name_aside(item.path.name());
    try {
        if (before_taking_) before_taking_(item, aside, remainder);
        rename_aside(item.path, aside);
    } catch (const Error& error) {
        warn(formatted("{} ({}) is still in place: {}. Remove it before you use this directory",
                       item.path.text(), item.reason, error.message()));
        return;
    }
    finish_taking(item, aside, remainder);
}

void Holder::finish_taking(Item item, const Path& aside, const std::optional<Content>& remainder) {
    try {
        if (remainder) {
            item.replaces = remainder->sha256();
            write_entry(item.path, *remainder);
        }
        hold_whole(item, aside);
        remove_entry(aside);
    } catch (const Error& error) {
        left_aside_.insert(aside);
        warn(formatted("{} ({}) cannot be held: {}. It is now {}", item.path.text(), item.reason,
                       error.message(), aside.name()));
    }
}

// Another sandbox may still be writing the file, and what it wrote after the removal would be lost.
void Holder::hold_whole(const Item& item, const Path& file) {
    const auto is_being_written = [&] { return has_sandbox_ended_ && is_open_for_writing(file); };
    constexpr std::chrono::milliseconds pause{5};
    for (int copies = 0; copies < max_copies; ++copies) {
        for (; waited_ < max_wait_for_writers && is_being_written(); waited_ += pause)
            std::this_thread::sleep_for(pause);
        if (is_being_written()) break;
        const auto content = open_entry(file);
        if (!content || content->size > max_obeyed_bytes)
            throw Error(errors::limit_exceeded, "it is no regular file of at most 256 MiB", "");
        spend(taken_bytes_, content->size, max_taken_bytes, "such files");
        const Item copy = hold(item, *content);
        if (is_being_written()) continue;
        const auto now = has_sandbox_ended_ ? open_entry(file) : std::nullopt;
        if (!now || (now->size == content->size && now->sha256() == copy.sha256)) return;
    }
    throw Error(errors::io, "another program is still writing it", "");
}

void Holder::withdraw(const std::string& id) {
    store_.drop({.id = id});
    std::erase_if(held_, [&id](const Item& each) { return each.id == id; });
}

bool Holder::was_held_since(const Path& path, std::int64_t time) {
    Store now(state_, workspace_);
    return std::ranges::any_of(
        now.items(), [&](const Item& item) { return path.contains(item.path) && time_of(item) >= time; });
}

void Holder::report() {
    for (const auto& warning : std::exchange(warnings_, {})) log_("warning", warning);
    std::size_t count = 0;
    for (const auto& item : held_) {
        if (!reported_.insert(item.path).second) continue;
        record_(item);
        if (++count <= max_named_files) log_("held", formatted("{}: {}", item.path.text(), item.reason));
    }
    if (count == 0) return;
    if (count > max_named_files) log_("held", formatted("and {} more", count - max_named_files));
    const bool is_here = workspace_ == os::current_directory();
    log_("note", formatted("outside the sandbox, review with `sbxc held diff{}`, then `apply` or `drop`",
                           is_here ? "" : " --workspace " + shell_quote(workspace_.text())));
}

}  // namespace sbxc::held

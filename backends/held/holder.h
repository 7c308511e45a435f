#pragma once

#include <chrono>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "backends/held/store.h"
#include "compiler/model/mount_table.h"

namespace sbxc::held {

// Puts one launch's files into the store, and tells the user.
class Holder {
public:
    using Log = std::function<void(std::string_view kind, std::string_view text)>;

    using Record = std::function<void(const Item&)>;

    // `state` is sbxc's state directory by its real path, `files` what the sandbox shows.
    Holder(const Path& state, const Path& workspace, const MountTable& files, Log log, Record record);

    // Throws if the store cannot take it.
    Item hold(Item item, const Content& content, Durability durability = Durability::synced);
    // For a file that ends with the sandbox. If the store cannot take it, it goes into the workspace under a
    // name that no tool looks for. Never throws.
    void rescue(const Item& item, const Content& content);
    // Takes the entry at `item.path` from its place, and leaves `remainder` there. If the store cannot take
    // the entry, it stays beside its place under another name. Never throws.
    void take(const Item& item, const std::optional<Content>& remainder);
    // The listener learns where each entry will lie while it is copied to the store. If this process is
    // killed meanwhile, another can call finish_taking().
    using BeforeTaking =
        std::function<void(const Item&, const Path& aside, const std::optional<Content>& remainder)>;
    void before_taking(BeforeTaking listener) { before_taking_ = std::move(listener); }
    void finish_taking(Item item, const Path& aside, const std::optional<Content>& remainder);
    // From now on, whoever writes to a file that is taken is another program, and is waited for.
    void note_sandbox_ended() { has_sandbox_ended_ = true; }
    // For an item that a later state of the same file has made obsolete.
    void withdraw(const std::string& id);
    [[nodiscard]] bool is_usable() const { return !is_reachable_; }
    [[nodiscard]] const Store& store() const { return store_; }
    // Where this launch can keep files that no sandbox reaches. Throws if there is no such place.
    [[nodiscard]] Path private_directory(std::string_view name) const;
    // Whether any launch has held this path since that time.
    bool was_held_since(const Path& path, std::int64_t time);

    [[nodiscard]] bool has_left_aside(const Path& path) const { return left_aside_.contains(path); }

    void warn(std::string text) { warnings_.push_back(std::move(text)); }
    // Prints what has happened since the last call. Writing to standard error can block, so nothing is
    // printed while files are still in place.
    void report();
    [[nodiscard]] const std::vector<Item>& held() const { return held_; }

private:
    void require_unreachable() const;
    void hold_whole(const Item& item, const Path& file);

    Path state_;
    Path workspace_;
    Store store_;
    bool is_reachable_;  // by the command
    bool can_write_workspace_;
    Log log_;
    Record record_;
    BeforeTaking before_taking_;
    std::vector<Item> held_;
    std::set<Path> reported_;
    std::set<Path> left_aside_;
    std::vector<std::string> warnings_;
    std::uint64_t hole_bytes_ = 0;
    std::uint64_t linked_bytes_ = 0;
    std::uint64_t taken_bytes_ = 0;
    std::chrono::milliseconds waited_{0};
    bool has_sandbox_ended_ = false;
};

}  // namespace sbxc::held

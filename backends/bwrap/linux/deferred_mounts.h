#pragma once

#include <map>
#include <set>

#include "backends/bwrap/linux/mask_files.h"
#include "backends/bwrap/linux/mount_namespace.h"
#include "compiler/model/mount_table.h"
#include "compiler/model/sandbox.h"

namespace sbxc::bwrap {

// bwrap reads the whole mount table again for each mount that it makes: 2,000 masks take it seconds. It also
// waits for the broker at each directory and link. These are the mounts, links and generated files that sbxc
// makes instead, once bwrap is done and while the command is held back.
class DeferredMounts {
public:
    DeferredMounts() = default;  // none
    // Those that come out the same when they are made last. On a terminal, /dev stays with bwrap, which adds
    // the console.
    DeferredMounts(const Sandbox& sandbox, bool has_terminal);

    [[nodiscard]] bool empty() const { return !has_mask_files_; }
    [[nodiscard]] bool contains(const Path& path) const {
        return methods_.contains(path) || generated_.contains(path);
    }
    [[nodiscard]] bool makes_dev() const { return methods_.contains(Path::posix("/dev")); }
    [[nodiscard]] bool seals_root() const { return seals_root_; }
    // Whether this protects the global entries of /proc, whose modes are the host's, and root's to change.
    [[nodiscard]] bool seals_proc() const { return seals_proc_; }

    // False if the host does not permit it. bwrap must then make them, in a new sandbox.
    [[nodiscard]] bool make(const MountNamespace& mount_namespace, const Sandbox& sandbox,
                            MaskFiles& masks) const;

private:
    enum class Method {
        overmount,     // a mask, or what the sandbox shows there already
        on_host,       // on a place in a tree of the host's, which exists
        on_directory,  // in a directory of the sandbox's own, on a place that is made for it
        on_file,       // likewise, for a file or a link
    };
    static std::optional<Method> method_for(const MountTable& files, const MountTable::Entry& entry,
                                            bool copies_trees);
    [[nodiscard]] bool copy_sources(const MountTable& files, std::map<Path, Descriptor>& copies) const;
    static bool make_one(const MountTable::Entry& entry, Method method,
                         const std::map<Path, Descriptor>& copies, MaskFiles& masks);

    std::map<Path, Method> methods_;
    std::set<Path> generated_;
    bool has_mask_files_ = false;
    bool seals_root_ = false;
    bool seals_proc_ = false;
};

// Shows the host's `source` at `path`, read-only. At the paths in `kept`, what is there now stays in view.
[[nodiscard]] bool mount_copy(const MountNamespace& mount_namespace, const Path& path, const Path& source,
                              const std::vector<Path>& kept);

}  // namespace sbxc::bwrap

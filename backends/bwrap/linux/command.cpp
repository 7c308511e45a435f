#include "backends/bwrap/linux/command.h"

#include <fcntl.h>

#include "backends/bwrap/linux/pin_watcher.h"
#include "backends/os/files.h"
#include "backends/os/linux/io.h"
#include "backends/os/linux/mount_points.h"
#include "backends/os/linux/read_only_files.h"
#include "backends/os/linux/terminal.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::bwrap {

void BwrapCommand::add(const Option& option) {
    for (const auto& word : option) {
        // It would end the word, and what follows would be an option.
        if (word.find('\0') != std::string::npos)
            throw Error(errors::launch_failed, "the manifest holds a NUL in " + option.front(),
                        "compile again");
        words_.append(word).push_back('\0');
    }
    word_count_ += option.size();
}

std::string BwrapCommand::pass(Descriptor descriptor) {
    descriptors_.push_back(std::move(descriptor));
    return std::to_string(descriptors_.back().get());
}

void BwrapCommand::add_environment(const std::map<std::string, std::string>& variables) {
    for (const auto& [name, value] : variables) add({"--setenv", name, value});
}

// bwrap checks that what it mounted is the file that was opened here, which closes the race with a link.
void BwrapCommand::add_bind(const Path& source, const Path& inside, MountKind kind) {
    constexpr std::size_t max_descriptors = 800;  // under the usual limit of 1,024
    Descriptor opened = os::open_without_links(source, O_PATH);
    if (!opened) throw os::unusable_path(source, errno);
    if (!program_.binds_descriptors || kind == MountKind::device || descriptors_.size() >= max_descriptors) {
        add(mount_option(inside, {kind, source}));
    } else {
        add({kind == MountKind::write ? "--bind-fd" : "--ro-bind-fd", pass(std::move(opened)),
             inside.text()});
    }
}

// False unless the rule shows a file in a private directory, where a copy cannot reach the host.
bool BwrapCommand::add_copy(const MountTable& files, const Path& path) {
    const auto* above = files.mount_above(path);
    const Mount& rule = files.rules().at(path);
    if (above == nullptr || above->second.kind != MountKind::scratch || rule.kind != MountKind::read ||
        os::mounts_a_directory(path, rule))
        return false;
    Descriptor opened = os::open_without_links(rule.source.value_or(path), O_RDONLY | O_NONBLOCK);
    if (!opened) throw os::unusable_path(path, errno);
    add({"--perms", "0600", "--file", pass(std::move(opened)), path.text()});
    return true;
}

Path BwrapCommand::backup_source_for(const Path& path) {
    return backup_sources_.emplace(path, own_directory() / formatted("spare/{}", backup_sources_.size()))
        .first->second;
}

void BwrapCommand::add_generated(const MountTable& files, const Path& path, const GeneratedFile& file) {
    const auto write = [&](const char* option, const Path& where) {
        add({"--perms", file.executable ? "0555" : "0444", option, pass(os::memory_file(file.content)),
             where.text()});
    };
    // What is no mount of its own becomes read-only with the root, or with the mask around it.
    const auto* above = files.mount_above(path);
    const bool sealed_later = above == nullptr || above->second.kind == MountKind::hidden_directory;
    write(sealed_later ? "--file" : "--ro-bind-data", path);
    if (above != nullptr && above->second.shows_host()) write("--file", backup_source_for(path));
}

// Each takes a descriptor, so the rest of a great many are /dev/null, as in the manifest.
void BwrapCommand::add_mask(const Path& path, const StandIn& stand_in) {
    constexpr std::size_t max_descriptors = 256;
    if (descriptors_.size() >= max_descriptors) {
        add(mount_option(path, {MountKind::hidden_file}));
    } else {
        add({"--perms", stand_in.readable ? "0444" : "0000", "--ro-bind-data",
             pass(os::memory_file(stand_in.content)), path.text()});
    }
}

void BwrapCommand::add_files(const Sandbox& sandbox, const DeferredMounts& late,
                             const std::function<StandIn(const Path&)>& stand_in_for) {
    const auto& launch_options = sandbox.launch_options;
    const auto add_tmpfs = [&](const Path& path) {
        if (launch_options.limits.temp_size)
            add({"--size", std::to_string(*launch_options.limits.temp_size)});
        add({"--tmpfs", path.text()});
    };
    MountTable mounted;
    for (const auto& [path, rule] : sandbox.files.rules()) {
        if (late.contains(path) || launch_options.generated.contains(path)) continue;
        if (launch_options.copied.contains(path) && add_copy(sandbox.files, path)) continue;
        mounted.set(path, rule);
        if (rule.shows_host()) {
            add_bind(rule.source.value_or(path), path, rule.kind);
        } else if (rule.kind == MountKind::scratch) {
            add_tmpfs(path);
        } else if (rule.kind == MountKind::hidden_file) {
            add_mask(path, stand_in_for(path));
        } else {
            add(mount_option(path, rule));
        }
        if (rule.kind == MountKind::dev && launch_options.limits.temp_size) add_tmpfs(path / "shm");
    }
    if (!late.empty() && !late.makes_dev())
        add({"--perms", MaskFiles::directory_mode, "--tmpfs", MaskFiles::directory().text()});
    for (const auto& pin : covering_pins(sandbox)) {
        const auto& copy = sandbox.files.rules().at(pin).source;
        if (copy && sandbox.files.paths_below(pin).empty())
            add_bind(*copy, backup_source_for(pin), MountKind::read);
    }
    for (const auto& [path, file] : launch_options.generated) {
        if (!late.contains(path)) add_generated(sandbox.files, path, file);
    }
    plan_sealing(mounted, late, launch_options.limits);
}

void BwrapCommand::plan_sealing(const MountTable& mounted, const DeferredMounts& late, const Limits& limits) {
    sealing_ = sealing_options(mounted);
    if (late.seals_root()) std::erase(sealing_, Option{"--remount-ro", "/"});
    for (const auto& [path, rule] : mounted.rules()) {
        if (rule.kind == MountKind::proc && os::is_root() && !late.seals_proc())
            sealing_.push_back(Option{"--remount-ro", path.text()});
    }
    // Otherwise files in /dev itself would get round the limit.
    if (limits.temp_size && mounted.rules().contains(Path::posix("/dev")))
        sealing_.push_back(Option{"--remount-ro", "/dev"});
}

std::vector<std::string> BwrapCommand::add_terminal_helper() {
    const Path helper = own_directory() / "sbxc";
    add_bind(os::own_executable(), helper, MountKind::read);
    return {helper.text(), std::string(os::take_terminal_word)};
}

os::Child BwrapCommand::finish(const Path& cwd, const std::vector<std::string>& command) {
    for (const auto& option : sealing_) add(option);
    add({"--chdir", cwd.text()});
    if (word_count_ + command.size() + 4 > max_arguments) {
        throw Error(errors::limit_exceeded,
                    formatted("bwrap takes {} arguments, and this launch needs {}", max_arguments,
                              word_count_ + command.size() + 4),
                    "--deny the directory that holds most of the masked files, or pass fewer arguments");
    }
    os::Child child{program_.path, {"bwrap", "--args", pass(os::memory_file(words_)), "--"}};
    child.argv.insert(child.argv.end(), command.begin(), command.end());
    for (const auto& descriptor : descriptors_) child.inherited.push_back(descriptor.get());
    return child;
}

}  // namespace sbxc::bwrap

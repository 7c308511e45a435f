#pragma once

#include "compiler/model/sandbox.h"
#include "compiler/scan/scan.h"

// The generated files through which git learns who the user is, and what it must not stage.
namespace sbxc {

// Each generated ignore file's name starts with this.
inline constexpr std::string_view git_ignore_name = "gitignore";
inline constexpr std::string_view git_attributes_name = "gitattributes";  // likewise
Path git_config_file();
// Of a sandbox with a network.
Path git_network_config_file();
// Holds the public half of each signing key, under the whole path that user.signingKey gives.
Path public_keys_directory();
// GnuPG keeps this file among the secret ones.
bool is_public_keyring(const Path& file);

// Before the survey is applied, so that its masks are listed.
void add_git_ignore_file(Sandbox& sandbox, const Scan& scan);
// After it, since the system's own config may be masked.
void add_git_config(Sandbox& sandbox, const Scan& scan);

// Without a repository, the work tree that `git init` would make.
std::optional<Path> work_tree_of(const Path& masked, const SensitivePaths& sensitive,
                                 const std::set<Path>& trees);

// Keeps the mask of this host path out of `git add -A`, if the sandbox has those files.
void ignore_in_git(Sandbox& sandbox, const SensitivePaths& sensitive, const Path& masked);

std::string tracked_hidden_warning(const std::set<Path>& tracked);
std::string staged_hidden_warning(const Path& file);
std::string rogue_commondir_warning(const Path& commondir);

}  // namespace sbxc

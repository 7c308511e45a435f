#pragma once

#include <map>
#include <set>
#include <string>

#include "compiler/scan/git/repositories.h"

// A secret that is staged and in no commit has a second copy, git's loose object, which needs a mask too.
namespace sbxc {

inline constexpr std::string_view staged_object_rule = "staged-object";

// A zlib stream (RFC 1950) that has the data, of less than 64 KiB, as its one uncompressed block.
std::string stored_zlib_stream(std::string_view data);

// Whether the content shows that only the name of the file, or of its directory, is a secret's.
bool is_harmless_staged_file(CachedFileSystem& host, const Path& file, const Secret& found);

// Of these files, which are all only staged, those whose content git shows through no other name and from no
// pack, each with its loose object.
std::map<Path, Path> hideable_objects(const std::vector<Repositories::Tracked>& staged,
                                      Repositories& repositories);

bool is_loose_object(const Path& file, const SensitivePaths& sensitive);

// What the mask of a loose object shows. Git dies on an object that it cannot open, even in `git status`.
std::string loose_object_stand_in(bool git_can_write);

}  // namespace sbxc

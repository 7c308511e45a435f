#include "compiler/base/limits.h"
#include "compiler/json/json.h"
#include "compiler/scan/fs/listing_cache.h"
#include "tests/unit/scan/memory_disk.h"

namespace sbxc::test {
namespace {

constexpr int cached_directories = 150;

void grow_tree(MemoryFiles& files) {
    for (int number = 1; number < cached_directories; ++number)
        files.write("/home/app/" + std::to_string(number) + "/file");
}

int directories_listed(MemoryFiles& files) {
    files.listed = 0;
    scan_memory(files);
    return files.listed - 2;  // the workspace for its virtual environments, and the home for its links
}

MemoryFiles::Node& cache_file(MemoryFiles& files) {
    return files.nodes.upper_bound(path("/home/.cache/sbxc"))->second;
}

}  // namespace

TEST_CASE("links are followed as the kernel would, and recorded") {
    MemoryFiles files;
    files.write("/home/app/file");
    files.write("/data/real/inner/file");
    files.write("/data/real/beside");
    files.write("/run/resolve/resolv.conf");
    files.write("/usr/bin/sh");
    files.link("/bin", "usr/bin");
    files.link("/etc/resolv.conf", "../run/resolve/resolv.conf");
    files.link("/home/inner", "/data/real/inner");
    files.link("/home/up", "inner/../beside");
    files.link("/home/loop", "loop");
    const Scan scan =
        scan_memory(files, {.examine = {path("/home/up"), path("/home/loop"), path("/home/inner/none/x")}});

    CHECK(scan.paths.at(path("/home/up")).target == path("/data/real/beside"));
    CHECK(scan.paths.at(path("/home/loop")).kind == FileKind::absent);
    CHECK(scan.paths.at(path("/home/inner/none/x")).target == path("/data/real/inner/none/x"));
    CHECK(scan.links.at(path("/bin")) == "usr/bin");
    CHECK(scan.system == std::set{path("/etc"), path("/run/resolve/resolv.conf"), path("/usr")});
}

TEST_CASE("the host's credentials are hidden from whoever could read them") {
    MemoryFiles files;
    for (const auto* name :
         {"/home/app/file", "/etc/shadow", "/etc/ssh/ssh_host_rsa_key", "/etc/ssh/ssh_host_rsa_key.pub"})
        files.write(name);
    files.write("/etc/gitconfig", "[http]\nextraHeader = x\nsslVerify = true\n");
    CHECK(scan_memory(files).sensitive.secrets.empty());
    files.user = "root";
    const SensitivePaths sensitive = scan_memory(files).sensitive;
    CHECK(sensitive.secrets.size() == 2);
    CHECK(sensitive.secrets.contains(path("/etc/ssh/ssh_host_rsa_key")));
    CHECK(sensitive.protected_paths.at(path("/etc/gitconfig")).redacted == "[http]\n\tsslverify = true\n");
}

TEST_CASE("a workspace and a home inside the system are searched, and the system is not") {
    MemoryFiles files;
    files.write("/usr/src/app/.env");
    files.write("/usr/share/.env");
    files.write("/usr/src/.netrc");
    const Scan scan = scan_memory(files, {.walk = {path("/"), path("/usr/share")}}, "/usr/src");
    CHECK(scan.sensitive.secrets.contains(path("/usr/src/app/.env")));
    CHECK(scan.sensitive.secrets.contains(path("/usr/src/.netrc")));
    CHECK_FALSE(scan.sensitive.secrets.contains(path("/usr/share/.env")));
    CHECK(scan.system.contains(path("/usr")));
}

TEST_CASE("on Windows, rules and patterns go without case") {
    MemoryFiles files;
    files.write("C:\\Users\\Dev\\app\\Sub\\.ENV");
    files.write("C:\\Users\\Dev\\app\\Data\\Rows.DB");
    const Scan scan = scan_memory(files, {.deny = {"c:/users/dev/APP/**/*.db"}}, "C:\\Users\\Dev");
    CHECK(scan.sensitive.secrets.at(path("C:\\Users\\Dev\\app\\Sub\\.ENV")).rule == "dotenv");
    CHECK(scan.sensitive.secrets.at(path("C:\\Users\\Dev\\app\\Data\\Rows.DB")).rule == "deny");
    const std::string text = pretty_json(write_scan(scan));
    CHECK(pretty_json(write_scan(read_scan(parse_json(text, "scan")))) == text);
}

TEST_CASE("a pin leaves out what is hidden, and does not follow links") {
    MemoryFiles files;
    files.write("/home/app/tool/run", "abc");
    files.write("/home/app/tool/.env");
    files.link("/home/app/tool/link", "/etc");
    const Pin pin = scan_memory(files, {.pins = {path("/home/app/tool")}}).pins.at(path("/home/app/tool"));
    CHECK(pin == Pin{{"", {PinnedEntry::Kind::directory}},
                     {"link", {PinnedEntry::Kind::link, "/etc"}},
                     {"run",
                      {PinnedEntry::Kind::executable,
                       "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}}});
}

TEST_CASE("too deep a tree is refused, unless it is denied") {
    MemoryFiles files;
    std::string deep = "/home/app";
    for (int level = 0; level <= limits::scan_depth; ++level) deep += "/d";
    files.write(deep + "/file");
    CHECK(error_of([&] { return scan_memory(files); }).code().name == "limit-exceeded");
    CHECK(scan_memory(files, {.deny = {"/home/app/d"}}).sensitive.secrets.size() == 1);
}

TEST_CASE("a change within the same tick of the clock is not missed") {
    MemoryFiles files;
    files.clock = GENERATE(std::int64_t{1'000'000'001}, std::int64_t{1'000'000'000});
    grow_tree(files);
    const std::int64_t tick = files.clock;
    files.clock += tick % 2 == 0 ? 1'900'000'000 : 9'000'000;
    scan_memory(files);
    files.clock = tick;
    files.write("/home/app/7/.env");
    files.wait();
    CHECK(scan_memory(files).sensitive.secrets.size() == 1);
}

TEST_CASE("the cache is not used where times are unreliable") {
    MemoryFiles files;
    grow_tree(files);
    files.wait();
    files.reliable_times = false;
    scan_memory(files);
    CHECK(directories_listed(files) == cached_directories);
}

TEST_CASE("the cache is used only when all is well") {
    MemoryFiles files;
    grow_tree(files);
    files.wait();
    scan_memory(files);
    REQUIRE(directories_listed(files) == 0);
    std::string& bytes = cache_file(files).content;
    SECTION("a flipped bit") {
        bytes[GENERATE(0, 1, 2, 3, 4) * (bytes.size() - 1) / 4] ^= 1;
    }
    SECTION("cut short") {
        bytes.resize(GENERATE(0, 1, 2, 3) * (bytes.size() - 1) / 3);
    }
    SECTION("written for another user") {
        files.user = "other";
    }
    SECTION("writable by another user") {
        cache_file(files).is_private = false;
    }
    SECTION("in another user's directory") {
        files.nodes.at(path("/home/.cache/sbxc")).is_private = false;
    }
    CHECK(directories_listed(files) >= cached_directories);
}

TEST_CASE("the cache keeps only the newest trees") {
    MemoryFiles files;
    MemoryDisk disk(files, path("/home"));
    const ListingCache cache(disk, path("/cache"));
    Listings listings;
    listings.replace(std::vector<Listing>(cached_directories), {});
    for (int number = 0; number < 70; ++number) {
        files.wait();
        cache.save(path("/" + std::to_string(number)), listings, cached_directories);
    }
    CHECK(cache.load(path("/5")).all().empty());
    CHECK(cache.load(path("/6")).all().size() == cached_directories);
}

}  // namespace sbxc::test

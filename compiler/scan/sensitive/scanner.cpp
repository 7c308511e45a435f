#include "compiler/scan/sensitive/scanner.h"

#include "compiler/scan/sensitive/sensitive_scanner.h"

namespace sbxc {

struct Scanner::State {
    std::unique_ptr<Disk> disk;
    Variables environment;
    ScanOptions options;
    SystemLayout layout = disk->layout(environment);
    std::unique_ptr<SensitiveScanner> sensitive_scanner{};
};

Scanner::Scanner(Variables environment, ScanOptions options)
    : Scanner(make_host_disk(), std::move(environment), std::move(options)) {}

Scanner::Scanner(std::unique_ptr<Disk> disk, Variables environment, ScanOptions options)
    : state_(std::make_unique<State>(State{std::move(disk), std::move(environment), std::move(options)})) {}

Scanner::~Scanner() = default;

CachedFileSystem Scanner::look() {
    return {*state_->disk, state_->environment, state_->layout};
}

SensitiveScanner& Scanner::sensitive_scanner() {
    auto& scanner = state_->sensitive_scanner;
    if (!scanner) scanner = std::make_unique<SensitiveScanner>(*state_->disk, state_->options);
    return *scanner;
}

SensitivePaths Scanner::find_sensitive(const ScanRules& rules, const Path& home,
                                       const std::optional<Path>& workspace) {
    CachedFileSystem host = look();
    return sensitive_scanner().find_sensitive(host, {rules, home, workspace});
}

const ObeyedFiles& Scanner::obeyed() {
    return sensitive_scanner().obeyed();
}

const SensitivePaths& Scanner::sensitive() {
    return sensitive_scanner().sensitive();
}

const std::vector<Path>& Scanner::roots() {
    return sensitive_scanner().roots();
}

const std::vector<Path>& Scanner::instructions() {
    return sensitive_scanner().instructions();
}

Rescan Scanner::rescan(Rescan::Depth depth) {
    CachedFileSystem host = look();
    return sensitive_scanner().rescan(host, depth);
}

Relevance Scanner::relevance(const Path& path) {
    return sensitive_scanner().relevance(path);
}

std::set<Path> Scanner::stale_files() {
    CachedFileSystem host = look();
    return sensitive_scanner().stale_files(host);
}

std::optional<bool> Scanner::matches_index(const Path& file) {
    CachedFileSystem host = look();
    return sensitive_scanner().matches_index(host, file);
}

Disk& Scanner::disk() {
    return *state_->disk;
}

PathInfo Scanner::examine(const Path& path) {
    const Resolved target = look().resolve(path);
    return {target.kind, target.real == path ? std::nullopt : std::optional(target.real)};
}

}  // namespace sbxc

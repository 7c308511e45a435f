#include "compiler/lock/check_report.h"

#include <algorithm>

#include "compiler/report/diff/diff.h"
#include "compiler/report/render/junit.h"

namespace sbxc {
namespace {

Page stale_page(const Changes& stale) {
    if (stale.empty()) return {"sbxc.lock is up to date"};
    // The other changes then only follow from that one.
    const auto unreadable = std::ranges::find_if(stale, [](const Change& change) {
        return change.topic == Change::Topic::manifest && change.before == "unreadable";
    });
    if (unreadable != stale.end()) {
        return {"sbxc.lock is out of date, since it is unreadable: " + unreadable->reason,
                {},
                change_sections(stale),
                {},
                {"To write it again from sbxc.yaml:", "sbxc lock"}};
    }
    return {"sbxc.lock is out of date: " + tally(stale),
            {},
            change_sections(stale),
            {},
            {"If the changes are meant:", "sbxc lock"}};
}

Page base_page(const Changes& changes) {
    return {(widens(changes) ? "Wider than the base: " : "No wider than the base: ") + tally(changes),
            {},
            change_sections(changes)};
}

TestResult test_result(std::string name, const Page& page, bool fails) {
    return {std::move(name), fails ? TestResult::Kind::failure : TestResult::Kind::success, page.title,
            as_text(page, {})};
}

}  // namespace

bool LockCheck::passes() const {
    return stale.empty() && !(since_base && widens(*since_base));
}

std::vector<Page> lock_check_pages(const LockCheck& check) {
    std::vector<Page> pages{stale_page(check.stale)};
    if (check.since_base) pages.push_back(base_page(*check.since_base));
    return pages;
}

Value lock_check_as_data(const LockCheck& check) {
    Value report = Value::object({{"format", "sbxc.lock-check/1"},
                                  {"passed", check.passes()},
                                  {"stale", !check.stale.empty()},
                                  {"changes", changes_as_data(check.stale)}});
    if (const auto& changes = check.since_base)
        report.add("base",
                   Value::object({{"widens", widens(*changes)}, {"changes", changes_as_data(*changes)}}));
    return report;
}

std::string lock_check_as_junit(const LockCheck& check) {
    std::vector<TestResult> results{test_result("up to date", stale_page(check.stale), !check.stale.empty())};
    if (const auto& changes = check.since_base)
        results.push_back(test_result("no wider than the base", base_page(*changes), widens(*changes)));
    return as_junit("lock", results);
}

}  // namespace sbxc

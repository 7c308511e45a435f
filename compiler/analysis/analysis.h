#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/base/value.h"
#include "compiler/policy/policy.h"

namespace sbxc {

enum class SubjectKind { shell, argv };
constexpr auto names_of(SubjectKind /*tag*/) {
    return spellings("shell", "argv");
}

// What to run.
struct Subject {
    SubjectKind kind = SubjectKind::shell;
    std::string text;
    std::vector<std::string> argv;
};

struct Analysis {
    Subject subject;
    std::optional<Path> cwd;  // Pum's have none
};

struct AnalysisContext {
    Path cwd;
    Path home;
    std::optional<Path> shell;  // tells cmd.exe and PowerShell text from bash's
};

// Pure. Of the policy it uses only `programs`.
Analysis analyze(const Subject& subject, const AnalysisContext& context, const Policy& policy);

Value write_analysis(const Analysis& analysis);
// Ours or Pum's.
Analysis read_analysis(const Document& document, Platform platform);

}  // namespace sbxc

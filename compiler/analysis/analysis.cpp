#include "compiler/analysis/analysis.h"

#include "compiler/base/field.h"

namespace sbxc {

Analysis analyze(const Subject& subject, const AnalysisContext& context, const Policy& /*policy*/) {
    return {subject, context.cwd};
}

Value write_analysis(const Analysis& analysis) {
    return Value::object({{"format", "sbxc.analysis/1"}, {"exactCommand", analysis.subject.text}});
}

Analysis read_analysis(const Document& document, Platform /*platform*/) {
    return {{SubjectKind::shell, Field(document).at("exactCommand").text(), {}}, std::nullopt};
}

}  // namespace sbxc

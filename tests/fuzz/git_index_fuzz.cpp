#include <cstdint>
#include <stdexcept>

#include "compiler/base/path.h"
#include "compiler/scan/git_index.h"

// Whatever is listed below a name can be found by its own, and stays inside the work tree.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string bytes(data, data + size);
    const sbxc::Path tree = sbxc::Path::posix("/tree");
    for (const std::size_t hash_bytes : {20, 32}) {
        auto index = sbxc::GitIndex::parse(bytes, hash_bytes);
        if (!index) continue;
        index->add_shared(sbxc::GitIndex(*index));
        for (const auto& entry : index->at_or_below("d")) {
            if (index->find(entry.name) == nullptr || !tree.contains(*tree.resolve(entry.name)))
                throw std::logic_error("an entry cannot be found, or leads out of the work tree");
        }
    }
    return 0;
}

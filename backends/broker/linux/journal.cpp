#include "backends/broker/linux/journal.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "compiler/base/error.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"
#include "compiler/json/json.h"

namespace sbxc::broker {
namespace {

constexpr std::string_view end_line = "closed\n";

}  // namespace

Journal::Journal() : values_(os::memory_file({})), files_(os::make_socket_pair()) {
    ::fcntl(values_.get(), F_SETFL, O_APPEND);
}

std::vector<int> Journal::descriptors() const {
    return {values_.get(), files_.first.get(), files_.second.get()};
}

void Journal::write(const Value& entry) {
    if (!try_write(entry)) throw system_failure("write the journal", errno);
}

bool Journal::try_write(const Value& entry) {
    return os::write_all(values_.get(), compact_json(entry) + '\n');
}

bool Journal::write(const Value& entry, const Descriptor& file) const {
    return os::send_descriptor(files_.first.get(), compact_json(entry), file);
}

void Journal::close() {
    if (os::write_all(values_.get(), end_line)) return;
    // It is as long as `ulimit -f` permits, and its entries are no longer needed.
    if (::ftruncate(values_.get(), 0) != 0 || !os::write_all(values_.get(), end_line))
        throw system_failure("write the journal", errno);
}

bool Journal::read(const std::function<void(const Value&, Descriptor)>& take) {
    struct flock whole{.l_type = F_WRLCK};
    os::retry_on_eintr([&] { return ::fcntl(values_.get(), F_SETLKW, &whole); });
    ::lseek(values_.get(), 0, SEEK_SET);
    const std::string text = os::read_all(values_.get(), limits::document_bytes).value_or("");
    if (text.ends_with(end_line)) return false;
    auto lines = split(text, '\n');
    if (!lines.empty()) lines.pop_back();  // empty, or cut short
    for (const auto line : lines) take(parse_json(line, "the journal").root, {});
    // This reader may be killed too, so the messages stay in the socket.
    const int socket = files_.second.get();
    const int start = 0;
    if (::setsockopt(socket, SOL_SOCKET, SO_PEEK_OFF, &start, sizeof start) != 0)
        throw system_failure("read the journal", errno);
    for (auto message = os::receive_descriptor(socket, MSG_PEEK); message.descriptor;
         message = os::receive_descriptor(socket, MSG_PEEK))
        take(parse_json(message.text, "the journal").root, std::move(message.descriptor));
    return true;
}

}  // namespace sbxc::broker

#pragma once

#include <stdexcept>
#include <string>

namespace sbxc::proxy {

// Ends one connection, with an answer to its client. The text is one printable line without credentials.
class Rejection : public std::runtime_error {
public:
    enum class Status { bad_request = 400, forbidden = 403, too_large = 431, unreachable = 502 };

    Rejection(Status status, const std::string& text) : std::runtime_error(text), status_(status) {}
    [[nodiscard]] Status status() const { return status_; }

private:
    Status status_;
};

}  // namespace sbxc::proxy

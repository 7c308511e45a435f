#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace sbxc {

class Hasher {
public:
    enum class Algorithm { sha256, git_sha1 };  // SHA-1 only to compare with git's object names

    explicit Hasher(Algorithm algorithm = Algorithm::sha256);
    Hasher(const Hasher&) = delete;
    Hasher& operator=(const Hasher&) = delete;
    ~Hasher();

    void add(std::string_view bytes);
    std::string finish_hex();

private:
    struct State;
    std::unique_ptr<State> state_;
};

std::string sha256_hex(std::string_view bytes);

}  // namespace sbxc

#include "compiler/base/hash.h"

#include <cryptopp/sha.h>

#include "compiler/base/text.h"

namespace sbxc {

struct Hasher::State {
    std::unique_ptr<CryptoPP::HashTransformation> function;
};

Hasher::Hasher(Algorithm algorithm) : state_(std::make_unique<State>()) {
    if (algorithm == Algorithm::sha256) {
        state_->function = std::make_unique<CryptoPP::SHA256>();
    } else {
        state_->function = std::make_unique<CryptoPP::SHA1>();
    }
}

Hasher::~Hasher() = default;

void Hasher::add(std::string_view bytes) {
    state_->function->Update(reinterpret_cast<const CryptoPP::byte*>(bytes.data()), bytes.size());
}

std::string Hasher::finish_hex() {
    std::string digest(state_->function->DigestSize(), '\0');
    state_->function->Final(reinterpret_cast<CryptoPP::byte*>(digest.data()));
    return to_hex(digest);
}

std::string sha256_hex(std::string_view bytes) {
    Hasher hasher;
    hasher.add(bytes);
    return hasher.finish_hex();
}

}  // namespace sbxc

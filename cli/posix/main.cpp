#include <fcntl.h>
#include <unistd.h>

#include "cli/dispatch.h"

int main(int count, char** arguments) {
    // With a standard stream closed, the next file that we open would become it.
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
        if (::fcntl(stream, F_GETFD) < 0 && ::open("/dev/null", O_RDWR) != stream) return 125;
    }
    return sbxc::cli::dispatch({arguments + (count > 0 ? 1 : 0), arguments + count});
}

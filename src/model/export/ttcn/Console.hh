// A test port for Eclipse Titan: it starts a program, and exchanges lines of UTF-8 with it.
#ifndef Console_HH
#define Console_HH

#include <string>
#include <sys/types.h>

#include "Types.hh"

namespace MODULE {

class Console : public Console_BASE {
public:
    explicit Console(const char *name = nullptr) : Console_BASE(name) {}
    void set_parameter(const char *name, const char *value) override;

protected:
    void user_map(const char *system_port) override;
    void user_unmap(const char *system_port) override;
    void outgoing_send(const UNIVERSAL_CHARSTRING &line) override;

private:
    void Handle_Fd_Event_Readable(int fd) override;

    std::string command, unfinished;
    pid_t child = -1;
    int line_fd = -1;
    bool listening = false;
};

}

#endif

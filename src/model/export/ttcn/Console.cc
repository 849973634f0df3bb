#include "Console.hh"

#include <csignal>
#include <cstring>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace MODULE {

void Console::set_parameter(const char *name, const char *value) {
    if (std::strcmp(name, "command") == 0) command = value;
}

void Console::user_map(const char *) {
    int ends[2];
    if (command.empty()) TTCN_error("The configuration names no command for the port console.");
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || (child = fork()) < 0) TTCN_error("Cannot start the program.");
    // In a group of its own, so that whatever it starts ends with it.
    setpgid(child, child);
    if (child == 0) {
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        close(ends[0]);
        close(ends[1]);
        execl("/bin/sh", "sh", "-c", command.c_str(), static_cast<char *>(nullptr));
        _exit(127);
    }
    close(ends[1]);
    line_fd = ends[0];
    unfinished.clear();
    Handler_Add_Fd_Read(line_fd);
    listening = true;
}

void Console::user_unmap(const char *) {
    if (child <= 0) return;
    if (listening) Handler_Remove_Fd_Read(line_fd);
    close(line_fd);
    kill(-child, SIGKILL);
    waitpid(child, nullptr, 0);
    child = -1;
    listening = false;
}

void Console::outgoing_send(const UNIVERSAL_CHARSTRING &line) {
    TTCN_Buffer bytes;
    line.encode_utf8(bytes);
    bytes.put_c('\n');
    // A program that has ended gives no answer, and that fails the test.
    ::send(line_fd, bytes.get_data(), bytes.get_len(), MSG_NOSIGNAL);
}

void Console::Handle_Fd_Event_Readable(int fd) {
    char bytes[4096];
    const ssize_t count = read(fd, bytes, sizeof bytes);
    if (count > 0) {
        unfinished.append(bytes, count);
    } else {
        Handler_Remove_Fd_Read(fd);
        listening = false;
        if (!unfinished.empty()) unfinished += '\n';
    }
    for (size_t end; (end = unfinished.find('\n')) != std::string::npos; unfinished.erase(0, end + 1)) {
        const size_t length = end > 0 && unfinished[end - 1] == '\r' ? end - 1 : end;
        UNIVERSAL_CHARSTRING line;
        line.decode_utf8(length, reinterpret_cast<const unsigned char *>(unfinished.data()));
        incoming_message(line);
    }
}

}

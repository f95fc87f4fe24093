// SPDX-License-Identifier: GPL-2.0-only

// Real Linux TCP through an outage; linux.py runs it, as root. Two private network namespaces are
// joined by a link that this program plays between two TUN devices, so nothing leaves the process.
// model-link.cc takes the same arguments and prints the same figures.
//
// Arguments: CONTROL RATE_BPS DELAY_S QUEUE_BYTES RCVBUF drop|hold ONSET_S LENGTH_S BYTES
//            WARM_BYTES FLOWS LATE_EVERY LATE_BY_S
// The link has a tail-drop queue at each end, and one outage of both directions. With WARM_BYTES,
// those are sent first, and BYTES follow 10 us into the outage. Every LATE_EVERY-th frame from the
// sender arrives LATE_BY_S late. RCVBUF 0 leaves the buffer to the kernel.
// Prints: the longest gap in a flow's in-order delivery after the onset, the time of the last
// byte, and the segments sent again.

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if.h>
#include <linux/if_tun.h>
#include <linux/tcp.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum
{
    SLOTS = 16384,
    MAX_FLOWS = 8,
    MTU = 1500,
    WIRE_OVERHEAD = 38,
    PATIENCE_S = 20
};

typedef struct
{
    double arrival;
    int size; // 0 once it has arrived.
    char data[MTU];
} Frame;

typedef struct
{
    int from, to, lateEvery;
    double busyUntil;
    unsigned head, tail;
    Frame* ring;
} Link;

typedef struct
{
    int client, server;
    long sent;
    double lastArrival;
} Flow;

static double rate, delay, queue, onset, length, lateBy;
static int holds;

static void
require(int isOk, const char* what)
{
    if (!isOk)
    {
        perror(what);
        exit(1);
    }
}

static double
now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

// Moves the process into a new namespace, and returns its end of the link.
static int
enter_host(const char* self, const char* peer)
{
    require(unshare(CLONE_NEWNET) == 0, "unshare");
    const int tun = open("/dev/net/tun", O_RDWR | O_NONBLOCK);
    struct ifreq request = {.ifr_name = "t0", .ifr_flags = IFF_TUN | IFF_NO_PI};
    require(ioctl(tun, TUNSETIFF, &request) == 0, "/dev/net/tun");
    char command[200];
    snprintf(command,
             sizeof command,
             "ip link set t0 addrgenmode none && ip addr add %s peer %s dev t0 && "
             "ip link set t0 txqueuelen 10000 up",
             self,
             peer);
    require(system(command) == 0, "ip");
    return tun;
}

// Takes the frames that the kernel has sent.
static void
take_frames(Link* link, double time)
{
    for (Frame* frame; frame = &link->ring[link->tail % SLOTS],
                       (frame->size = read(link->from, frame->data, MTU)) > 0;)
    {
        double start = fmax(link->busyUntil, time);
        double waiting = start - time;
        if (holds && start > onset && time < onset + length)
        {
            start = fmax(start, onset + length);
            waiting = start - (time > onset ? onset + length : time + length);
        }
        if (waiting * rate / 8 > queue)
        {
            continue;
        }
        link->busyUntil = start + (frame->size + WIRE_OVERHEAD) * 8 / rate;
        if (holds || start < onset || start >= onset + length)
        {
            const int isLate = link->lateEvery && (link->tail + 1) % link->lateEvery == 0;
            frame->arrival = link->busyUntil + delay + (isLate ? lateBy : 0);
            ++link->tail;
        }
    }
}

// Hands over the frames that have arrived, and returns when the next one will.
static double
deliver_frames(Link* link, double time)
{
    double next = INFINITY;
    for (unsigned i = link->head; i < link->tail; ++i)
    {
        Frame* frame = &link->ring[i % SLOTS];
        if (frame->size > 0 && frame->arrival <= time)
        {
            require(write(link->to, frame->data, frame->size) > 0, "write");
            frame->size = 0;
        }
        link->head += i == link->head && frame->size == 0;
        next = frame->size > 0 ? fmin(next, frame->arrival) : next;
        if (frame->arrival > next + lateBy)
        {
            break;
        }
    }
    return next;
}

int
main(int argc, char** argv)
{
    if (argc != 14 || atoi(argv[11]) < 1 || atoi(argv[11]) > MAX_FLOWS)
    {
        fprintf(stderr, "The top of linux-link.c lists the arguments.\n");
        return 2;
    }
    rate = atof(argv[2]), delay = atof(argv[3]), queue = atof(argv[4]);
    holds = strcmp(argv[6], "hold") == 0;
    onset = atof(argv[7]), length = atof(argv[8]), lateBy = atof(argv[13]);
    const int buffer = atoi(argv[5]), count = atoi(argv[11]), one = 1;
    const long warm = atol(argv[10]), total = atol(argv[9]) + warm;
    const double release = warm ? onset + 1e-5 : 0;

    Flow flows[MAX_FLOWS];
    const int near = enter_host("10.0.0.1", "10.0.0.2");
    for (Flow* flow = flows; flow < flows + count; ++flow)
    {
        *flow = (Flow){socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), -1, 0, onset};
        require(!setsockopt(flow->client, IPPROTO_TCP, TCP_CONGESTION, argv[1], strlen(argv[1])),
                argv[1]);
        setsockopt(flow->client, IPPROTO_TCP, TCP_NODELAY, &one, sizeof one);
    }
    const int far = enter_host("10.0.0.2", "10.0.0.1");
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    const struct sockaddr_in address = {AF_INET, htons(5000), {inet_addr("10.0.0.2")}};
    if (buffer)
    {
        setsockopt(listener, SOL_SOCKET, SO_RCVBUF, &buffer, sizeof buffer);
    }
    require(!bind(listener, (void*)&address, sizeof address) && !listen(listener, count), "listen");
    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){50});

    Link links[2] = {{near, far, atoi(argv[12]), .ring = calloc(SLOTS, sizeof(Frame))},
                     {far, near, 0, .ring = calloc(SLOTS, sizeof(Frame))}};
    static char data[1 << 16];
    const double zero = now();
    double stall = 0, time = 0;
    long left = total * count;
    for (Flow* flow = flows; flow < flows + count; ++flow)
    {
        connect(flow->client, (void*)&address, sizeof address);
    }
    while (left > 0 && (time = now() - zero) < PATIENCE_S)
    {
        double next = time < release ? fmin(release, time + 0.001) : time + 0.001;
        for (Link* link = links; link < links + 2; ++link)
        {
            take_frames(link, time);
            next = fmin(next, deliver_frames(link, time));
        }
        for (Flow* flow = flows; flow < flows + count; ++flow)
        {
            flow->server = flow->server < 0 ? accept4(listener, 0, 0, SOCK_NONBLOCK) : flow->server;
            const long allowed = time < release ? warm : total;
            long bytes = 0;
            while (flow->sent < allowed &&
                   (bytes = send(flow->client, data, fmin(allowed - flow->sent, sizeof data), MSG_NOSIGNAL)) > 0)
            {
                flow->sent += bytes;
            }
            while (flow->server >= 0 && (bytes = read(flow->server, data, sizeof data)) > 0)
            {
                left -= bytes;
                stall = fmax(stall, time - flow->lastArrival);
                flow->lastArrival = fmax(time, onset);
            }
        }
        struct pollfd waits[2] = {{near, POLLIN}, {far, POLLIN}};
        ppoll(waits, 2, &(struct timespec){0, fmax(next - (now() - zero), 0) * 1e9}, 0);
    }
    unsigned repeats = 0;
    for (Flow* flow = flows; flow < flows + count; ++flow)
    {
        struct tcp_info info;
        getsockopt(flow->client, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
        repeats += info.tcpi_total_retrans;
    }
    printf("%.6f %.6f %u\n", stall, time, repeats);
    return left > 0;
}

// SPDX-License-Identifier: GPL-2.0-only

// The figures and tables that the classes of this folder write.

#include "ns3/photonic-figures.h"

namespace ns3::photonic
{

static const Declaration g_replayFigures(
    "Every run",
    {
        {"messages_offered",
         "",
         "Messages sent, with those of collectives and those to the sender itself."},
        {"messages_delivered", "", "Those that arrived."},
        {"bytes_offered", "B", "Their payload, without handshakes and envelopes."},
        {"bytes_delivered", "B", "The payload of those that arrived."},
        {"message_time_mean_s", "s", "The mean time from a send to the arrival of its last byte."},
        {"message_time_p50_s", "s", "Its median, to within 0.4%."},
        {"message_time_p99_s", "s", "Its 99th percentile, to within 0.4%."},
        {"message_time_p999_s", "s", "Its 99.9th percentile, to within 0.4%."},
        {"message_time_max_s", "s", "Its maximum."},
        {"slowdown_p50",
         "",
         "The median slowdown of messages between hosts, to within 0.4%: their time over what they "
         "would take in an idle network."},
        {"slowdown_p99", "", "Its 99th percentile, to within 0.4%."},
        {"slowdown_p999", "", "Its 99.9th percentile, to within 0.4%."},
        {"warm_up_s",
         "s",
         "Messages sent before this time are left out of those times and slowdowns."},
        {"network_bytes",
         "B",
         "Payload that went between hosts. Of an unfinished message it counts what has arrived "
         "whole; under TCP, in order."},
        {"first_start_s",
         "s",
         "When the first job began, or its first flow if it is a list of flows. Rates, loads, "
         "utilisation and energy count from here."},
        {"throughput_bps", "b/s", "The rate of that payload from the first start to the end."},
        {"offered_load",
         "share",
         "For flows with start times, the payload offered as a share of the hosts' link rate."},
        {"jobs", "", "Each job's times, counts and message times. Empty for a stream of jobs."},
    });

static const Declaration g_jobFigures(
    "An entry of jobs",
    {
        {"bus_bandwidth_bps",
         "b/s",
         "For each kind of collective, its bus bandwidth as nccl-tests defines it, over all ranks "
         "and calls."},
        {"compute_s", "s", "For a training job: the mean time that a rank computed."},
        {"exposed_s",
         "s",
         "For each kind of parallelism, the mean time that a rank only waited for its messages."},
        {"bubble_s", "s", "The rest of the job's time, in which a rank waited for other stages."},
        {"group_bytes", "B", "For each kind of parallelism, the payload that all ranks sent."},
    });

static const Declaration g_schedulerFigures(
    "A scheduler with a queue",
    {
        {"jobs_submitted", "", "Jobs that were submitted before the run ended."},
        {"jobs_completed", "", "Those that ended."},
        {"jobs_left_out", "", "Jobs of the log or the generator that could not be run."},
        {"job_wait_mean_s", "s", "The mean time from a job's submission to its start."},
        {"job_wait_max_s", "s", "Its maximum."},
        {"job_run_mean_s", "s", "The mean time from a job's start to its end."},
        {"job_slowdown_mean", "", "The mean of the jobs' slowdowns, as in jobs.csv."},
        {"machine_utilization",
         "share",
         "The share of the hosts that ran a job, from the first submission to the end."},
        {"fragmentation_mean", "", "The mean of the jobs' fragmentation, as in jobs.csv."},
    });

static const Declaration g_machineTable(
    "machine",
    "moment at which jobs are submitted or end, under a scheduler with a queue",
    {
        {"time_s", "s", "From when the row holds."},
        {"busy_hosts", "", "The hosts that run a job."},
        {"running_jobs", "", "The jobs that run."},
        {"waiting_jobs", "", "The jobs in the queue."},
        {"fragmentation", "", "The mean fragmentation of the jobs that run."},
    });

static const Declaration g_messagesTable(
    "messages",
    "delivered message",
    {
        {"job", "", "The job, numbered from 0."},
        {"src", "", "The rank that sent it."},
        {"dst", "", "The rank that it was for."},
        {"src_host", "", "The sender's host."},
        {"dst_host", "", "The receiver's host."},
        {"bytes", "B", "Its payload."},
        {"kind", "", "The kind of operation or collective that it belongs to."},
        {"start_s", "s", "When it was sent."},
        {"end_s", "s", "When its last byte arrived."},
        {"ideal_s",
         "s",
         "The time that it would take in the idle network as built. Steering can make a path "
         "shorter."},
        {"slowdown", "", "Its time over that; empty within a host."},
    });

static const Declaration g_goodputTable("goodput",
                                        "bin of time",
                                        {
                                            {"time_s", "s", "When the bin of time begins."},
                                            {"width_s", "s", "Its length."},
                                            {"bytes", "B", "The payload delivered between hosts."},
                                        });

static const Declaration g_jobsTable(
    "jobs",
    "job",
    {
        {"job", "", "The job, numbered from 0."},
        {"name", "", "Its name."},
        {"ranks", "", "Its ranks."},
        {"start_s", "s", "When it began."},
        {"end_s", "s", "When it ended, if it did."},
        {"messages", "", "Its delivered messages."},
        {"bytes", "B", "Their payload."},
        {"submit_s", "s", "When it was submitted."},
        {"wait_s", "s", "How long it waited for hosts."},
        {"slowdown", "", "The time from its submission to its end, over that from its start."},
        {"hosts", "", "The hosts that it runs on."},
        {"pods", "", "The pods that those are in."},
        {"fragmentation", "", "Those pods, over the fewest that could hold it."},
    });

static const Declaration g_ranksTable("ranks",
                                      "rank",
                                      {
                                          {"job", "", "The job, numbered from 0."},
                                          {"rank", "", "The rank."},
                                          {"host", "", "Its host."},
                                          {"start_s", "s", "When it began."},
                                          {"end_s", "s", "When it ended, if it did."},
                                          {"compute_s", "s", "How long it computed."},
                                          {"wait_s", "s", "How long it waited for messages."},
                                          {"bytes_sent", "B", "The payload that it sent."},
                                          {"bytes_received", "B", "The payload that it received."},
                                      });

static const Declaration g_timelineTable("timeline",
                                         "spell of a rank in one state",
                                         {
                                             {"job", "", "The job, numbered from 0."},
                                             {"rank", "", "The rank."},
                                             {"state", "", "`compute`, `wait` or `idle`."},
                                             {"start_s", "s", "When the spell began."},
                                             {"end_s", "s", "When it ended."},
                                         });

static const Declaration g_waitingTable("waiting",
                                        "rank that is stuck, if the run did not complete",
                                        {
                                            {"job", "", "The job, numbered from 0."},
                                            {"rank", "", "The rank."},
                                            {"host", "", "Its host."},
                                            {"detail", "", "What it waits for."},
                                        });

} // namespace ns3::photonic

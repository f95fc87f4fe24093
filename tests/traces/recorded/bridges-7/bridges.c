/* bridges: seven ranks that use intercommunicators and the rarer corners of MPI-2.
 *
 * Every message carries its sender's world rank, so the receivers find out who really sent it.
 * Each rank prints "src,dst,bytes" for every point-to-point message that it received. */
#include <mpi.h>
#include <stdio.h>

#define W MPI_COMM_WORLD

static int me, out[4096], in[8][4096];

static void note(const int *message, MPI_Status *status)
{
    int bytes;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    printf("%d,%d,%d\n", message[0], me, bytes);
}

/* Everyone sends to each rank of the other group, or of its own if there is only one. */
static void greet(MPI_Comm comm, int words)
{
    int inter, peers;
    MPI_Request sends[8];
    MPI_Status status;

    if (comm == MPI_COMM_NULL)
        return;
    MPI_Comm_test_inter(comm, &inter);
    inter ? MPI_Comm_remote_size(comm, &peers) : MPI_Comm_size(comm, &peers);
    for (int i = 0; i < peers; i++)
        MPI_Isend(out, words + i, MPI_INT, i, words, comm, &sends[i]);
    for (int i = 0; i < peers; i++) {
        MPI_Recv(in[0], 4096, MPI_INT, words % 20 ? i : MPI_ANY_SOURCE, words, comm, &status);
        note(in[0], &status);
    }
    MPI_Waitall(peers, sends, MPI_STATUSES_IGNORE);
}

/* The low group has world ranks 0 to 2, and rank 1 is the root. */
static void collectives(MPI_Comm inter, int low, int rank)
{
    const int root = !low ? 1 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
    const int displs[4] = {0, 100, 200, 300}, growing[4] = {1, 2, 3, 4};
    int sends[4], receives[4];

    for (int i = 0; i < 4; i++) {
        sends[i] = 10 * rank + i + 1;
        receives[i] = 10 * i + rank + 1;
    }
    MPI_Barrier(inter);
    MPI_Bcast(in[0], 25, MPI_INT, root, inter);
    MPI_Reduce(out, in[0], 26, MPI_INT, MPI_SUM, root, inter);
    MPI_Gather(out, 27, MPI_INT, in[0], 27, MPI_INT, root, inter);
    MPI_Scatter(out, 28, MPI_INT, in[0], 28, MPI_INT, root, inter);
    MPI_Gatherv(out, rank + 1, MPI_INT, in[0], growing, displs, MPI_INT, root, inter);
    MPI_Scatterv(out, growing, displs, MPI_INT, in[0], rank + 1, MPI_INT, root, inter);
    MPI_Allgather(out, low ? 5 : 6, MPI_INT, in[0], low ? 6 : 5, MPI_INT, inter);
    MPI_Alltoall(out, 7, MPI_INT, in[0], 7, MPI_INT, inter);
    MPI_Alltoallv(out, sends, displs, MPI_INT, in[0], receives, displs, MPI_INT, inter);
    MPI_Allreduce(out, in[0], 29, MPI_INT, MPI_SUM, inter);
}

static void darray(void)
{
    const int sizes[2] = {13, 29}, kinds[2] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    const int blocks[2] = {MPI_DISTRIBUTE_DFLT_DARG, 4}, grid[2] = {2, 3};
    MPI_Datatype part;
    MPI_Status status;

    MPI_Type_create_darray(6, me % 6, 2, sizes, kinds, blocks, grid, MPI_ORDER_FORTRAN, MPI_INT, &part);
    MPI_Type_commit(&part);
    MPI_Sendrecv(out, 1, part, (me + 1) % 7, 0, in[0], 4096, MPI_INT, (me + 6) % 7, 0, W, &status);
    note(in[0], &status);
    MPI_Type_free(&part);
}

int main(int argc, char **argv)
{
    const int index[3] = {2, 3, 4}, edges[4] = {1, 2, 0, 0};
    int ranges[2][3] = {{0, 1, 1}, {6, 5, -1}}, rank, size;
    MPI_Comm half, inter, made;
    MPI_Group world, local, remote, group, other;
    MPI_Win window;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    for (int i = 0; i < 4096; i++)
        out[i] = me;
    const int low = me < 3;

    MPI_Comm_split(W, low, low ? me : -me, &half);
    MPI_Comm_rank(half, &rank);
    MPI_Intercomm_create(half, low ? 2 : 0, W, low ? 6 : 2, 99, &inter);
    greet(inter, 10);
    collectives(inter, low, rank);

    MPI_Comm_dup(inter, &made);
    greet(made, 20);
    MPI_Comm_free(&made);
    MPI_Intercomm_merge(inter, low, &made);
    greet(made, 30);
    MPI_Comm_free(&made);
    MPI_Comm_split(inter, me % 2, -rank, &made);
    greet(made, 40);
    MPI_Comm_free(&made);

    MPI_Comm_group(inter, &local);
    MPI_Group_excl(local, 1, (const int[]){1}, &group);
    MPI_Comm_create(inter, group, &made);
    greet(made, 50);

    MPI_Comm_group(W, &world);
    MPI_Comm_remote_group(inter, &remote);
    MPI_Group_difference(world, remote, &group);
    MPI_Comm_create(W, group, &made);
    greet(made, 60);
    MPI_Group_range_excl(world, 2, ranges, &other);
    MPI_Group_intersection(local, other, &group);
    MPI_Comm_create(W, group, &made);
    greet(made, 70);
    MPI_Graph_create(W, 3, index, edges, 1, &made);
    greet(made, 80);

    /* DUMPI records neither this call nor its result, but the two questions give it away. */
    MPI_Comm_split_type(W, MPI_COMM_TYPE_SHARED, -me, MPI_INFO_NULL, &made);
    MPI_Comm_rank(made, &rank);
    MPI_Comm_size(made, &size);
    greet(made, 90);

    darray();
    MPI_Win_create(in[1], 64, 4, MPI_INFO_NULL, W, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 4, MPI_INT, (me + 1) % 7, 0, 4, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    return MPI_Finalize();
}

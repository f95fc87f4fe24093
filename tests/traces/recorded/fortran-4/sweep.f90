! Fortran's own datatypes, through DUMPI's Fortran bindings. Each rank prints what it sends.
program sweep
  implicit none
  include 'mpif.h'
  integer :: e, me, n, grid, row, left, right, column, i, next, last
  integer :: requests(2), status(MPI_STATUS_SIZE), statuses(MPI_STATUS_SIZE, 2)
  integer :: types(7), widths(7)
  double precision :: a(20000), b(20000)

  call MPI_Init(e)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, e)
  call MPI_Comm_size(MPI_COMM_WORLD, n, e)
  a = 0
  next = mod(me + 1, n)
  last = mod(me + n - 1, n)

  types = [MPI_INTEGER, MPI_REAL, MPI_DOUBLE_PRECISION, MPI_COMPLEX, MPI_DOUBLE_COMPLEX, &
           MPI_LOGICAL, MPI_CHARACTER]
  widths = [4, 4, 8, 8, 16, 4, 1]
  do i = 1, 7
    call MPI_Irecv(b, 100, types(i), last, i, MPI_COMM_WORLD, requests(1), e)
    call MPI_Isend(a, 10 + me, types(i), next, i, MPI_COMM_WORLD, requests(2), e)
    call MPI_Waitall(2, requests, statuses, e)
    call sent(next, (10 + me) * widths(i))
  end do

  call MPI_Cart_create(MPI_COMM_WORLD, 1, [n], [.false.], .false., grid, e)
  call MPI_Cart_shift(grid, 0, 1, left, right, e)
  do i = 1, 2
    call MPI_Type_vector(50 * i, 3, 5, types(2 * i + 1), column, e)
    call MPI_Type_commit(column, e)
    call MPI_Sendrecv(a, 2, column, right, 0, b, 2, column, left, 0, grid, status, e)
    call MPI_Type_free(column, e)
    if (right /= MPI_PROC_NULL) call sent(right, 2 * 50 * i * 3 * widths(2 * i + 1))
  end do

  if (me == 0) then
    do i = 1, n - 1
      call MPI_Recv(b, 20000, MPI_REAL8, MPI_ANY_SOURCE, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE, e)
    end do
  else
    call MPI_Send(a, 20000, MPI_REAL8, 0, 9, MPI_COMM_WORLD, e)
    call sent(0, 160000)
  end if

  call MPI_Comm_split(MPI_COMM_WORLD, mod(me, 2), -me, row, e)
  call MPI_Allreduce(a, b, 3, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, row, e)
  call MPI_Bcast(a, 5, MPI_INTEGER8, 0, row, e)
  call MPI_Finalize(e)

contains

  subroutine sent(to, bytes)
    integer, intent(in) :: to, bytes
    print '(i0, ",", i0, ",", i0)', me, to, bytes
  end subroutine
end program

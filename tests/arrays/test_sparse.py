import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from temos.shared.arrays.sparse import CsrMatrix, indptr_of


def matrices(height, width):
    return arrays(np.float32, (height, width), elements=st.sampled_from([0, 0, 1, 2, 3, 7]))


def sparse(matrix):
    rows, columns = matrix.nonzero()
    indptr = indptr_of(np.count_nonzero(matrix, axis=1))
    return CsrMatrix(indptr, columns.astype(np.int32), matrix[rows, columns], matrix.shape[1])


def dense(rows):
    matrix = np.zeros((len(rows), rows.width), np.float32)
    matrix[rows.row, rows.indices] = rows.data
    return matrix


@given(matrices(5, 9))
def test_transposing_keeps_each_column_in_row_order(matrix):
    transposed = sparse(matrix).transpose()
    assert np.array_equal(dense(transposed), matrix.T)
    assert np.array_equal(transposed.indices, matrix.T.nonzero()[1])


@given(matrices(4, 30), st.integers(1, 31))
def test_the_heaviest_entries_stay(matrix, limit):
    kept = dense(sparse(matrix).heaviest(limit))
    assert np.array_equal(np.sort(kept)[:, -limit:], np.sort(matrix)[:, -limit:])
    assert np.all((kept == matrix) | (kept == 0))
    assert np.count_nonzero(kept, axis=1).max() <= limit


@given(matrices(4, 30))
def test_sorting_the_indices_keeps_the_matrix(matrix):
    ordered = sparse(matrix).heaviest(29).sorted_indices()
    assert np.array_equal(dense(ordered), dense(sparse(matrix).heaviest(29)))
    assert np.array_equal(ordered.indices, dense(ordered).nonzero()[1])


@given(matrices(4, 6), matrices(6, 20), st.integers(1, 20))
def test_the_best_of_a_product(left, right, limit):
    product = left @ right
    columns, scores = sparse(left).best(sparse(right), limit)
    assert np.array_equal(scores, -np.sort(-product)[:, :limit])
    assert np.array_equal(columns < 0, scores == 0)
    assert np.array_equal(np.take_along_axis(product, columns, 1) * (columns >= 0), scores)


@given(matrices(4, 6), matrices(6, 8), arrays(np.int32, (4, 5), elements=st.integers(-1, 7)))
def test_a_product_at_given_columns(left, right, columns):
    expected = np.take_along_axis(left @ right, columns, 1) * (columns >= 0)
    assert np.array_equal(sparse(left).product_at(sparse(right), columns), expected)

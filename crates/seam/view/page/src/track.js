// Looking things up in what Rust recorded.

/**
 * The first index below `length` for which `isBefore` is false.
 * @param {number} length
 * @param {(index: number) => boolean} isBefore
 */
export function partition(length, isBefore) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * A track's value at `tick`; nothing before its first.
 * @template T
 * @param {Track<T>} track
 * @param {number} tick
 * @returns {T | undefined}
 */
export function at({ values, changes }, tick) {
  const begun = partition(changes.length / 2, (index) => changes[2 * index] <= tick);
  return begun ? values[changes[2 * begun - 1]] : undefined;
}

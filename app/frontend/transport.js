// Unpacks what transport.py has packed.

/** @type {Record<string, new (buffer: ArrayBuffer) => unknown>} */
const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, int32: Int32Array, float64: Float64Array };

/** @param {Uint8Array} bytes @param {number} at */
export const wordAt = (bytes, at) => new DataView(bytes.buffer, bytes.byteOffset).getUint32(at, true);

/** @param {Uint8Array} bytes @returns {any} */
export function unpack(bytes) {
  const size = wordAt(bytes, 0);
  const body = bytes.subarray(4 + size);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + size)), (_, value) =>
    value?.bytes ? new ARRAYS[value.dtype](body.slice(...value.bytes).buffer) : value,
  );
}

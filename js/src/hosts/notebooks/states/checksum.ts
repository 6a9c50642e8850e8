const CRC_POLYNOMIAL = 0xedb88320;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ CRC_POLYNOMIAL : crc >>> 1;
  return crc;
});

/**
 * The `checksum` that the server gives for these code cells. It is a CRC-32, because browsers offer
 * their own hash functions only to pages that are served securely.
 */
export function checksumOf(cells: Array<{ count: number | null; source: string }>): number {
  const text = cells.map(({ count, source }) => `${count ?? 0}\0${source}\0`).join("");
  let crc = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    crc = (crc >>> 8) ^ (CRC_TABLE[(crc ^ byte) & 0xff] ?? 0);
  }
  return ~crc >>> 0;
}

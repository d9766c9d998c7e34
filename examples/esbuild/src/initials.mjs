/** @param {string} name */
export function initials(name) {
  return (name.match(/\p{L}+/gu) ?? []).map((word) => `${[...word][0].toUpperCase()}.`).join(" ");
}

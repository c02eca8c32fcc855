/**
 * A scenario's index counts code points, and a JavaScript library's counts units of UTF-16.
 *
 * @param {string} text
 * @param {number} index
 */
export function utf16Index(text, index) {
  return [...text].slice(0, index).join("").length;
}

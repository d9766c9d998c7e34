// No wrapper object is ever made here, so these prototypes are reached only through primitives.
const read = (text, number, flag) => [text.charAt(0), text.charCodeAt(0), number.toFixed(1), flag.toString(), text.extra];
function show() {
  let last;
  for (let turn = 0; turn < 300; turn++) last = read("ab", turn & 1, true);
  console.log(JSON.stringify(last));
}
show();
Object.prototype.extra = "inherited";
show();
String.prototype.extra = "own";
String.prototype.charAt = () => "patched";
Number.prototype.toFixed = () => "fixed";
Boolean.prototype.toString = () => "yes";
show();
delete String.prototype.extra;
String.prototype.charCodeAt = () => -1;
show();
const third = (text) => text[3];
for (let turn = 0; turn < 300; turn++) third("ab");
String.prototype[3] = "z";
console.log(third("ab"));

// A switch on names is one on their numbers, and a case that never ran is an exit.
function subject(word) {
  switch (word) {
    case "a": return 1;
    case "b": return 2;
    case "c": return 3;
    case "d": return 4;
  }
}
for (const word of "acacacacac") Reflect.apply(subject, null, [word]);

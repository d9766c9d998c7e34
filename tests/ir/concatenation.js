// A chain of additions makes one string.
function subject(key, value) { return key + "=" + value + ";"; }
for (let n = 0; n < 3; n++) subject("key", "value");

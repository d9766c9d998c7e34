function cleanup(f) {
  try {
    return f();
  } catch {
    f = null;
  } finally {
    done();
  }
}

function* numbers() {
  const [a, b] = yield 1;
  return a + b;
}

async function load(url) {
  const { body } = await fetch(url);
  return body;
}

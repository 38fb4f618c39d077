// On the site's pages: once a student has worked in a notebook, its download link gives their copy.

const plainLinks = [...document.querySelectorAll("a.notebook-link")];
const offers = new Map(); // from each of those links to the one that now stands before it
let course;

function offerBefore(link) {
  const offer = link.cloneNode();
  const isOnItsPage = link.closest(".page-links");
  offer.textContent = isOnItsPage ? "Download your copy" : "your copy";
  link.textContent = isOnItsPage ? "Download the original" : "original";
  offer.ariaLabel &&= offer.ariaLabel.replace("the notebook", "your copy of");
  link.ariaLabel &&= link.ariaLabel.replace("the notebook", "the original of");
  link.before(offer, " ");
  return offers.set(link, offer).get(link);
}

async function offerOwnCopies() {
  if (!(await database())) return;
  course ??= await fetchCourse();
  const copies = await settle(course);
  for (const link of plainLinks) {
    const address = decodeURIComponent(link.pathname);
    const top = decodeURIComponent(new URL("..", jupyterTop).pathname);
    const entry = entryAt(course, address.slice(top.length));
    const path = entry && workingCopy(entry, copies.get(entry));
    if (!path && !offers.has(link)) continue;
    const offer = offers.get(link) ?? offerBefore(link);
    offer.style.display = path ? "" : "none";
    offer.onclick = async (event) => {
      event.preventDefault(); // it is read now, since another tab may have saved it again
      const now = workingCopy(entry, (await settle(course)).get(entry));
      if (now) download(nameOf(now), textIn(await withFiles((files) => files.get(now))));
      else offerOwnCopies();
    };
  }
}

if (plainLinks.length && location.protocol !== "file:") {
  const update = () => offerOwnCopies().catch(console.warn);
  for (const name of ["pageshow", "focus"]) addEventListener(name, update);
  new BroadcastChannel(DATABASE).onmessage = update;
}

for (const figure of document.querySelectorAll("figure")) {
    figure.querySelector("button").addEventListener("click", () => {
        const plot = figure.querySelector("svg");
        const link = document.createElement("a");
        link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(plot)], {type: "image/svg+xml"}));
        link.download = plot.getAttribute("aria-label").toLowerCase().match(/[a-z0-9]+/g).join("-") + ".svg";
        link.click();
    });
}

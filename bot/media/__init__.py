"""Reading pictures, PDFs and speech. Each needs an optional extra."""

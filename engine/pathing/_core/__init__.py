"""What every other package uses: validation, results, types and saving."""

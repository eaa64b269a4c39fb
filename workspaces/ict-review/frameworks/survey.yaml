description: The resources that a site survey found a project to need.
type: object
required: [project_id, vcpu, memory_gb, storage_gb]
properties:
  project_id: { type: string }
  vcpu: { type: integer }
  memory_gb: { type: integer }
  storage_gb: { type: integer }
